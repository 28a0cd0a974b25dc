"""The options that change where classes come from, how they are checked, and what is told of them."""

import json
import mmap
import zipfile
from pathlib import Path

import pytest
from launcher_support import HOTSPOT, output, run
from trees import HOTSPOT_HOME, WINNOW

WHERE = """
public class Where {
  public static void main(String[] names) throws Exception {
    for (String name : names) {
      Class<?> type = Class.forName(name);
      Package home = type.getPackage();
      System.out.println(type + " " + (type.getClassLoader() == null) + " " + type.getModule().getName() + " " + home);
    }
  }
}
"""
DROP = """
public class Drop {
  public static void main(String[] args) throws Exception {
    java.net.URL[] path = {new java.io.File("extra.jar").toURI().toURL()};
    // Closed here, or the JDK's cleaner would load a class while the statistics are being written.
    try (var loader = new java.net.URLClassLoader(path)) {
      loader.loadClass("extra.Extra");
    }
    System.gc();
  }
}
"""
CHURN = """
import java.lang.invoke.MethodHandles;
import java.nio.file.*;

public class Churn extends ClassLoader {
  public static int runs;

  public static void main(String[] args) throws Exception {
    byte[] file = Files.readAllBytes(Path.of("Dropped.class"));
    for (int i = 0; i < 100_000; i++) {
      if (i % 2 == 0) {
        Class.forName("Dropped", true, new Churn().defineClass("Dropped", file, 0, file.length).getClassLoader());
      } else {
        MethodHandles.lookup().defineHiddenClass(file, true);
      }
      if (i % 1000 == 0) System.out.println("pages " + Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    }
    System.out.println("runs " + runs);
  }
}

class Dropped {
  static String text = "a constant".trim();

  static {
    Churn.runs++;
  }
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("loading")
    sources = {
        "Where.java": WHERE,
        "Drop.java": DROP,
        "Churn.java": CHURN,
        "Extra.java": "package extra; public class Extra { static int one() { return 0x1234; } }",
        "base/Added.java": "package java.util; public class Added { }",
    }
    (root / "base").mkdir()
    for name, text in sources.items():
        (root / name).write_text(text)
    javac = HOTSPOT_HOME / "bin/javac"
    output(javac, "--patch-module", "java.base=base", "-d", "patch é", "base/Added.java", cwd=root)
    output(javac, "-d", ".", "Where.java", "Drop.java", "Churn.java", "Extra.java", cwd=root)
    good = (root / "extra/Extra.class").read_bytes()
    (root / "extra/Extra.class").unlink()
    # sipush 0x1234, and then areturn in place of ireturn.
    for name, content in (("extra.jar", good), ("bad.jar", good.replace(b"\x11\x12\x34\xac", b"\x11\x12\x34\xb0"))):
        with zipfile.ZipFile(root / name, "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr("extra/Extra.class", content)
    return root


@pytest.mark.parametrize(
    ("options", "name", "succeeds"),
    [
        (["-Xbootclasspath/a:missing:Where.java:extra.jar"], "extra.Extra", True),
        (["-Xbootclasspath/a:."], "Where", True),
        (["-Xbootclasspath/a:patch é"], "java.util.Added", False),
        (["--patch-module", "java.base=extra.jar:patch é"], "java.util.Added", True),
        (["--patch-module", "java.base=extra.jar:patch é"], "extra.Extra", True),
        (["--limit-modules", "java.base"], "java.util.logging.Level", False),
        (["-cp", ".:bad.jar"], "extra.Extra", False),
        (["-cp", ".:bad.jar", "-Xverify:none"], "extra.Extra", True),
        (["-Xbootclasspath/a:bad.jar"], "extra.Extra", True),
        (["-Xbootclasspath/a:bad.jar", "-Xverify:all"], "extra.Extra", False),
    ],
)
def test_same_as_hotspot(folder: Path, options: list[str], name: str, succeeds: bool) -> None:
    ours, theirs = (run(java, *options, "Where", name, cwd=folder) for java in (WINNOW, HOTSPOT))
    assert (ours.returncode == 0, theirs.returncode == 0) == (succeeds, succeeds), ours.stderr
    if succeeds:
        assert ours.stdout.splitlines()[-1] == theirs.stdout.splitlines()[-1]
    else:
        assert ours.stderr.splitlines()[0] == theirs.stderr.splitlines()[0]


def test_loads_and_unloads_are_logged_and_counted(folder: Path) -> None:
    log = output(WINNOW, "-Xlog:class+load", "-Xlog:class+unload", "-XX:StatsFile=stats.json", "Drop", cwd=folder)
    loads = [line.split("] ")[1] for line in log if "[class,load]" in line]
    unloads = [line.split("] ")[1] for line in log if "[class,unload]" in line]
    assert loads[0] == "java.lang.Object source: jrt:/java.base"
    assert f"extra.Extra source: file:{folder}/extra.jar" in loads
    assert any(line.startswith("unloading class extra.Extra ") for line in unloads)
    counts = json.loads((folder / "stats.json").read_text())["classes"]
    assert counts == {"loaded": len(loads), "unloaded": len(unloads)}


def test_dropped_classes_leave_memory_flat_in_a_heap_that_never_fills(folder: Path) -> None:
    heap = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]
    log = output(WINNOW, *heap, "-Xlog:gc", "-XX:StatsFile=churn.json", "Churn", cwd=folder)
    assert "runs 100000" in log
    pauses = [line for line in log if "Pause" in line]
    assert pauses and all("Metadata" in line for line in pauses)
    assert json.loads((folder / "churn.json").read_text())["classes"]["unloaded"] > 90_000
    resident = [int(line.split()[1]) * mmap.PAGESIZE for line in log if line.startswith("pages ")]
    # Less than 100 bytes for each class of the second half.
    assert max(resident[50:]) - max(resident[:50]) < 5_000_000
