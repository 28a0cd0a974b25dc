// Linking and initialising a class (JVMS 5.4, 5.5).
//
// Linking changes nothing but the state, so threads may do it at once. Initialisation follows the specification's
// procedure, with one lock for all classes: it is held only to change a state. The release of kInitialized publishes
// the static fields to whoever acquires it without the lock.
#include <algorithm>

#include "gc/api/access.h"
#include "threads/mutex.h"
#include "vm/classfile/bytecodes.h"
#include "vm/classfile/class_file.h"
#include "vm/classfile/names.h"
#include "vm/jdk/library_errors.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/member_lookup.h"
#include "vm/runtime/resolution.h"
#include "vm/runtime/verification.h"

namespace winnow::vm {
namespace {

BlockingMutex initialization_mutex;

// A hierarchy can be deeper than the stack, and walking up it runs no Java code that would notice.
bool has_stack_to_recurse(JavaThread& thread) {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here + thread.stack_budget + JavaThread::kStackReserve / 2 > thread.native_stack_base) return true;
  raise_stack_overflow(thread);
  return false;
}

bool constrain_override(JavaThread& thread, const Class& type, const Method& selected, const Method& overridden) {
  const Class& ours = *selected.holder;
  const Class& theirs = *overridden.holder;
  const std::string_view disputed = constrain_descriptor(selected.descriptor, ours, theirs);
  if (disputed.empty()) return true;
  if (theirs.is_interface()) {
    raise(thread, "java/lang/LinkageError",
          "loader constraint violation in interface itable initialization for class {}: when selecting method '{}' the "
          "class loader {} for super interface {}, and the class loader {} of the selected method's {}, {} have "
          "different Class objects for the type {} used in the signature ({}; {})",
          type.external_name(), overridden.external_name(), theirs.loader->description(thread), theirs.external_name(),
          ours.loader->description(thread), kind_of(ours.access_flags), ours.external_name(), dotted(disputed),
          describe_delegation(thread, theirs), describe_delegation(thread, ours));
  } else {
    raise(
        thread, "java/lang/LinkageError",
        "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} of the "
        "selected method's type {}, and the class loader {} for its super type {} have different Class objects for the "
        "type {} used in the signature ({}; {})",
        type.external_name(), selected.external_name(), ours.loader->description(thread), ours.external_name(),
        theirs.loader->description(thread), theirs.external_name(), dotted(disputed), describe_delegation(thread, ours),
        describe_delegation(thread, theirs));
  }
  return false;
}

// JVMS 5.4.2: a method and the one that it overrides must agree on the classes in their descriptor.
bool constrain_overrides(JavaThread& thread, const Class& type) {
  if (type.loader->is_boot() || type.is_interface() || type.is_magic_accessor) return true;
  for (uint32_t slot = 0; slot < type.super->vtable_length; ++slot) {
    const Method* selected = type.vtable()[slot];
    const Method* overridden = type.super->vtable()[slot];
    if (selected != overridden && !constrain_override(thread, type, *selected, *overridden)) return false;
  }
  for (const Class* interface : superinterfaces_of(type)) {
    for (const Method& method : interface->methods) {
      if (method.is_static() || method.is_private() || !method.descriptor.contains('L')) continue;
      const Method* selected = find_overrider(type, method);
      if (selected == nullptr) selected = look_up_method(type, method.name, method.descriptor);
      if (!constrain_override(thread, type, *selected, method)) return false;
    }
  }
  return true;
}

bool set_constant_values(JavaThread& thread, Class& type) {
  for (const Field& field : type.fields) {
    const Bytes attribute = field.is_static() ? type.find_attribute(field.attributes, "ConstantValue") : Bytes();
    if (attribute.empty()) continue;
    const uint16_t index = read_u16(attribute.data());
    if (field.type == BasicType::kReference) {
      gc::RootCell* text = resolve_constant(thread, type, index);
      if (text == nullptr) return false;
      gc::store(thread, mirror_of(thread, type), field.offset, gc::load_root(thread, text));
      continue;
    }
    const uint64_t bits = type.constants.number_bits(index) & (field.type == BasicType::kBoolean ? 1 : ~uint64_t{0});
    const Object* mirror = mirror_of(thread, type);
    switch (size_shift(field.type)) {
      case 0: mirror->field<uint8_t>(field.offset) = bits; break;
      case 1: mirror->field<uint16_t>(field.offset) = bits; break;
      case 2: mirror->field<uint32_t>(field.offset) = bits; break;
      default: mirror->field<uint64_t>(field.offset) = bits;
    }
  }
  return true;
}

bool declares_default_method(const Class& interface) {
  return std::ranges::any_of(interface.methods,
                             [](const Method& method) { return !method.is_static() && !method.is_abstract(); });
}

bool initialize_superinterfaces(JavaThread& thread, const Class& type) {
  return has_stack_to_recurse(thread) && std::ranges::all_of(type.interfaces, [&](Class* interface) {
           return !interface->has_default_methods ||
                  (initialize_superinterfaces(thread, *interface) &&
                   (!declares_default_method(*interface) || initialize(thread, *interface)));
         });
}

bool initialize_supertypes(JavaThread& thread, const Class& type) {
  if (type.is_interface() || type.super == nullptr) return true;
  return initialize(thread, *type.super) && initialize_superinterfaces(thread, type);
}

// Waits while another thread initialises the class. Gives the state that it found; kLinked means that the job is ours.
ClassState claim_initialization(JavaThread& thread, Class& type) {
  const Locked locked(initialization_mutex);
  while (type.initializing_thread != nullptr && type.initializing_thread != &thread) initialization_mutex.wait();
  const ClassState found = type.state.load(kRelaxed);
  if (found == ClassState::kLinked) {
    type.state.store(ClassState::kBeingInitialized, kRelease);
    type.initializing_thread = &thread;
  }
  return found;
}

void finish_initialization(Class& type, ClassState outcome) {
  const Locked locked(initialization_mutex);
  type.initializing_thread = nullptr;
  type.state.store(outcome, kRelease);
  initialization_mutex.notify_all();
}

}  // namespace

bool link_class(JavaThread& thread, Class& type) {
  if (type.state.load(kAcquire) != ClassState::kLoaded) return true;
  if (!has_stack_to_recurse(thread)) return false;
  if (type.super != nullptr && !link_class(thread, *type.super)) return false;
  for (Class* interface : type.interfaces) {
    if (!link_class(thread, *interface)) return false;
  }
  if (!type.is_trusted && !type.is_magic_accessor && !verify_class(thread, type)) return false;
  if (!constrain_overrides(thread, type)) return false;
  ClassState loaded = ClassState::kLoaded;
  type.state.compare_exchange(loaded, ClassState::kLinked, kAcqRel);
  return true;
}

bool initialize_slow(JavaThread& thread, Class& type) {
  const HandleScope scope(thread);
  thread.handle(mirror_of(thread, type));
  if (!link_class(thread, type)) return false;
  if (type.state.load(kAcquire) == ClassState::kLinked && !has_stack_to_recurse(thread)) return false;
  const ClassState found = claim_initialization(thread, type);
  if (found == ClassState::kErroneous) {
    gc::RootCell* cause = type.initialization_error;
    raise_with_message(thread, "java/lang/NoClassDefFoundError", "Could not initialize class " + type.external_name(),
                       thread.handle(cause != nullptr ? gc::load_root(thread, cause) : nullptr));
  }
  if (found != ClassState::kLinked) return found != ClassState::kErroneous;

  if (set_constant_values(thread, type) && initialize_supertypes(thread, type)) {
    // A scan, since most classes never need the index that find_method would build.
    const auto initializer = std::ranges::find_if(
        type.methods, [](const Method& method) { return method.name == "<clinit>" && method.descriptor == "()V"; });
    if (initializer != type.methods.end()) call(thread, *initializer);
  }
  if (!thread.has_exception()) {
    finish_initialization(type, ClassState::kInitialized);
    return true;
  }

  const Handle thrown = thread.handle(thread.take_exception());
  type.initialization_error = type.loader->add_root(thread, summarize_initialization_failure(thread, thrown));
  finish_initialization(type, ClassState::kErroneous);
  raise_initialization_failure(thread, thrown);
  return false;
}

}  // namespace winnow::vm
