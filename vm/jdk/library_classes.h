// What class loading must know about particular classes of the class library.
#pragma once

#include <span>
#include <string_view>

#include "vm/classfile/class_file.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

// Loaded at start-up, after Object and Class.
std::span<const std::string_view> core_class_names();

// The fields that the VM adds to this class (boot_names.h), whose name and loader are set.
std::span<const ParsedMember> injected_fields(const Class& type);

// For privileged classes: @Stable, @CallerSensitive and the like.
void apply_annotations(Field& field, Bytes annotations);
void apply_annotations(Method& method, Bytes annotations);

bool is_contended(const ConstantPool& constants, Bytes annotations);

// Called for every class: the first before its fields are laid out, the second after.
void mark_library_members(Class& type);
void mark_library_shape(Class& type);

}  // namespace winnow::vm
