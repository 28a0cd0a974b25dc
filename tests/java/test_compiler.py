"""That the compiler does its work. The conformance suite would pass without it."""

import json
import re
from pathlib import Path

import pytest
from java_support import launcher, run
from trees import BUILD, HOTSPOT_HOME

WORKLOAD = ["-jar", BUILD / "share/winnow/workloads.jar", "-s", "small", "collections"]


def winnow(tmp_path, *arguments):
    statistics = tmp_path / "statistics.json"
    result = run(launcher(BUILD), "-XX:-BackgroundCompilation", f"-XX:StatsFile={statistics}", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout, json.loads(statistics.read_text())["compiler"]


def compiled(tmp_path, source):
    (tmp_path / "Main.java").write_text(source)
    result = run(HOTSPOT_HOME / "bin/javac", "-J-XX:TieredStopAtLevel=1", tmp_path / "Main.java")
    assert result.returncode == 0, result.stderr
    return ["-cp", tmp_path, "Main"]


def test_each_tier_compiles_as_much_as_it_says(tmp_path):
    tiers = ("-Xint", "-Xmixed", "-Xcomp")
    interpreted, mixed, forced = (winnow(tmp_path, tier, *WORKLOAD)[1]["methods"] for tier in tiers)
    assert 0 == interpreted < mixed < forced


def test_a_full_code_cache_leaves_the_program_running(tmp_path):
    _, unlimited = winnow(tmp_path, "-Xcomp", *WORKLOAD)
    _, limited = winnow(tmp_path, "-Xcomp", "-XX:ReservedCodeCacheSize=64k", *WORKLOAD)
    assert 0 < limited["code_bytes"] <= 64 * 1024 < unlimited["code_bytes"]


def test_a_method_too_large_to_compile_is_interpreted(tmp_path):
    count = 2000
    declarations = "".join(f"int v{i} = x + x;" for i in range(count))
    uses = "".join(f"x = (x ^ v{i}) * 3 + (x >> 1) + {i % 5};" for i in range(count))
    program = compiled(
        tmp_path,
        f"""class Main {{
            static int huge(int x) {{ {declarations} {uses} return x; }}
            public static void main(String[] a) {{
                int x = 1;
                for (int i = 0; i < 5000; i++) x = huge(x + i);
                System.out.println("result " + x);
            }}
        }}""",
    )
    output, _ = winnow(tmp_path, "-Xlog:jit+compilation", *program)
    assert "Main.main" in output and "Main.huge" not in output
    assert run(HOTSPOT_HOME / "bin/java", *program).stdout in output


def test_later_loops_of_one_call_are_compiled_and_stop_exiting(tmp_path):
    loop = "for (int i = 0; i < 300000; i++) sum += Integer.toString(i, {}).length();"
    loops = "".join(loop.format(radix) for radix in (2, 8, 16))
    program = compiled(tmp_path, f"class Main {{ public static void main(String[] a) {{ long sum = 0; {loops} }} }}")
    output, counts = winnow(tmp_path, "-Xlog:jit+compilation", *program)
    assert len(set(re.findall(r"Main\.main\S+ @ (\d+)", output))) == 3
    assert 0 < counts["side_exits"] < 1000


def test_a_constant_method_handle_is_inlined(tmp_path):
    program = compiled(
        tmp_path,
        """import java.lang.invoke.*;
        class Main {
            static final MethodHandle TARGET = find();
            static MethodHandle find() {
                try {
                    return MethodHandles.lookup().findStatic(Main.class, "target", MethodType.methodType(int.class));
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            }
            static int target() { return 123456; }
            static int caller() throws Throwable { return (int) TARGET.invokeExact(); }
            public static void main(String[] a) throws Throwable { for (int i = 0; i < 1000; i++) caller(); }
        }""",
    )
    output, _ = winnow(tmp_path, "-XX:PrintAssemblyOf=Main.caller", *program)
    assert re.search(r"mov eax, 123456\n.*add rsp.*\nret", output), output


@pytest.mark.parametrize("collector, scrambles", [("semispace", False), ("scramble", True)])
def test_listings_mark_the_collectors_inlined_barriers(tmp_path, collector, scrambles):
    output, _ = winnow(tmp_path, f"-XX:GC={collector}", "-XX:PrintAssemblyOf=java.util.ArrayList.add", *WORKLOAD)
    barriers = re.findall(r"; barrier\n(.*?); end of barrier", output, re.DOTALL)
    assert barriers
    assert any("xor" in barrier for barrier in barriers) == scrambles


def test_the_perf_map_names_compiled_methods(tmp_path):
    source = "class Main { public static void main(String[] a) { System.out.print(ProcessHandle.current().pid()); } }"
    output, _ = winnow(tmp_path, "-XX:+DumpPerfMapAtExit", *compiled(tmp_path, source))
    perf_map = Path(f"/tmp/perf-{output}.map")
    text = perf_map.read_text()
    perf_map.unlink()
    assert re.search(r"^[0-9a-f]+ [0-9a-f]+ java\.lang\.String\.hashCode\(\)I$", text, re.MULTILINE)
