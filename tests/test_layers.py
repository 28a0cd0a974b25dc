"""Includes run one way between the layers, and code for one processor stays in its folder."""

import re

import pytest
from trees import ROOT

MAY_INCLUDE = {
    "support/": ("support/",),
    "memory/": ("support/", "memory/"),
    "threads/": ("support/", "memory/", "threads/"),
    "gc/": ("support/", "memory/", "threads/", "gc/"),
    "vm/classfile/": ("support/", "memory/", "vm/classfile/"),
    "vm/": ("support/", "memory/", "threads/", "gc/api/", "vm/"),
}
X86_FOLDER = "vm/compiler/x86_64/"
X86_CODE = re.compile(r"asmjit/x86|\bx86::|__x86_64__|intrin\.h|<cpuid\.h>|__builtin_ia32|\b_mm\d*_|\bREG_R[A-Z]+\b")
# Only their own files include these.
LEAVES = ("gc/collectors/", "vm/launcher/", X86_FOLDER)
# Hints that the layers below the compiler need, each with a portable case.
X86_EXCEPTION = "support/processor.h"


def faults(path: str, text: str) -> list[str]:
    allowed = next(folders for layer, folders in MAY_INCLUDE.items() if path.startswith(layer))
    if path.startswith("gc/api/") and path.endswith(".h"):
        allowed = MAY_INCLUDE["threads/"] + ("gc/api/",)  # or vm/ would see the rest through it
    found = []
    for bracket, header in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE):
        is_ours = bracket == '"' or header.startswith(tuple(MAY_INCLUDE))
        reaches_leaf = any(header.startswith(leaf) and not path.startswith(leaf) for leaf in LEAVES)
        if is_ours and (not header.startswith(allowed) or ".." in header or reaches_leaf):
            found.append(f"{path} includes {header}")
    if not path.startswith(X86_FOLDER) and path != X86_EXCEPTION:
        found += [f"{path} uses {word}" for word in X86_CODE.findall(text)]
    return found


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_layer_keeps_the_rules(layer: str) -> None:
    files = [file for file in (ROOT / layer).rglob("*") if file.suffix in (".h", ".cpp", ".inc", ".def")]
    assert files
    assert [fault for file in files for fault in faults(str(file.relative_to(ROOT)), file.read_text("utf-8"))] == []


@pytest.mark.parametrize("path, text", [
    ("memory/a.h", '#include "threads/thread.h"'),
    ("gc/kit/a.cpp", "#include <vm/runtime/class.h>"),
    ("gc/api/a.h", '#include "gc/kit/tracer.h"'),
    ("vm/runtime/a.cpp", '#include "gc/kit/tracer.h"'),
    ("vm/runtime/a.cpp", '#include "vm/../gc/kit/tracer.h"'),
    ("gc/kit/a.cpp", '#include "gc/collectors/region/candidates.h"'),
    ("vm/classfile/a.cpp", '#include "vm/runtime/class.h"'),
    ("vm/compiler/a.cpp", '#include "vm/compiler/x86_64/emitter.h"'),
    ("vm/compiler/a.cpp", "assembler.mov(x86::rax, 1);"),
])
def test_a_breach_is_found(path: str, text: str) -> None:
    assert len(faults(path, text)) == 1
