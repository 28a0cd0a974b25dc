#include "vm/jdk/boxing.h"

#include "vm/jdk/boot_names.h"

namespace winnow::vm {
namespace {

struct Wrapper {
  constexpr Wrapper(BasicType primitive, std::string_view name) : type(primitive), box(name), value(name, "value") {}

  BasicType type;
  BootClass box;
  BootField value;
};

Wrapper wrappers[] = {
    {BasicType::kInt, "java/lang/Integer"},     {BasicType::kLong, "java/lang/Long"},
    {BasicType::kBoolean, "java/lang/Boolean"}, {BasicType::kDouble, "java/lang/Double"},
    {BasicType::kChar, "java/lang/Character"},  {BasicType::kFloat, "java/lang/Float"},
    {BasicType::kByte, "java/lang/Byte"},       {BasicType::kShort, "java/lang/Short"},
};

template <class T>
Value read_as(const void* address) {
  return Value::of(*static_cast<const T*>(address));
}

}  // namespace

Primitive Primitive::read(const void* address, BasicType type) {
  switch (size_shift(type)) {
    case 0: return {type, read_as<int8_t>(address)};
    case 1: return {type, type == BasicType::kChar ? read_as<uint16_t>(address) : read_as<int16_t>(address)};
    case 2: return {type, read_as<int32_t>(address)};
    default: return {type, read_as<int64_t>(address)};
  }
}

void Primitive::write(void* address) const {
  switch (size_shift(type)) {
    case 0: *static_cast<int8_t*>(address) = value.as<int8_t>(); break;
    case 1: *static_cast<int16_t*>(address) = value.as<int16_t>(); break;
    case 2: *static_cast<int32_t*>(address) = value.as<int32_t>(); break;
    default: *static_cast<int64_t*>(address) = value.as<int64_t>();
  }
}

std::optional<Primitive> Primitive::unbox(const Object* object) {
  if (object == nullptr) return std::nullopt;
  for (Wrapper& wrapper : wrappers) {
    if (wrapper.box.peek() == &class_of(object)) return read(&wrapper.value.in<char>(object), wrapper.type);
  }
  return std::nullopt;
}

std::optional<Primitive> Primitive::widen(BasicType target) const {
  if (target == type) return *this;
  // Each widens to those after it, and char to what short does.
  constexpr std::string_view kOrder = "BSIJFD";
  const size_t from = kOrder.find(type == BasicType::kChar ? 'S' : static_cast<char>(type));
  const size_t to = kOrder.find(static_cast<char>(target));
  if (to == std::string_view::npos || from >= to) return std::nullopt;

  if (type == BasicType::kFloat) return Primitive{target, Value::of<double>(value.as<float>())};
  const int64_t number = type == BasicType::kLong ? value.as<int64_t>() : value.as<int32_t>();
  switch (target) {
    case BasicType::kFloat: return Primitive{target, Value::of(static_cast<float>(number))};
    case BasicType::kDouble: return Primitive{target, Value::of(static_cast<double>(number))};
    default: return Primitive{target, Value::of(number)};
  }
}

Object* Primitive::box(JavaThread& thread) const {
  Wrapper* wrapper = wrappers;
  while (wrapper->type != type) ++wrapper;
  Object* object = wrapper->box.new_instance(thread);
  if (object != nullptr) write(&wrapper->value.in<char>(object));
  return object;
}

}  // namespace winnow::vm
