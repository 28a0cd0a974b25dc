#include "vm/jdk/strings.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "threads/mutex.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"

namespace winnow::vm {
namespace {

BootField string_value{"java/lang/String", "value"};
BootField string_coder{"java/lang/String", "coder"};

// A string as the class library stores it. It is in Latin-1 whenever it can be, so equal strings have equal forms.
struct StoredForm {
  std::string_view bytes;
  bool is_utf16;

  bool operator==(const StoredForm&) const = default;
  size_t length() const { return is_utf16 ? bytes.size() / 2 : bytes.size(); }
  char16_t operator[](size_t index) const {
    return is_utf16 ? reinterpret_cast<const char16_t*>(bytes.data())[index] : static_cast<uint8_t>(bytes[index]);
  }
};

// Good until the next safepoint.
StoredForm form_of(JavaThread& thread, Object* string) {
  const Object* value = string_value.load(thread, string);
  return {{elements_of<char>(value), static_cast<size_t>(value->length())}, string_coder.in<int8_t>(string) != 0};
}

// A byte that starts no well-formed sequence stands for itself.
std::u16string decode(std::string_view text) {
  std::u16string chars;
  chars.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const auto first = static_cast<uint8_t>(text[at++]);
    const size_t size = std::countl_one(first);
    const std::string_view rest = size >= 2 && size <= 4 ? text.substr(at, size - 1) : std::string_view();
    char32_t code = first;
    if (!rest.empty() && rest.size() == size - 1 &&
        std::ranges::all_of(rest, [](char c) { return (c & 0xC0) == 0x80; })) {
      code &= 0x7FU >> size;
      for (const char next : rest) code = code << 6 | (next & 0x3F);
      at += rest.size();
    }
    if (code > 0xFFFF) {
      chars += static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
      code = 0xDC00 + (code & 0x3FF);
    }
    chars += static_cast<char16_t>(code);
  }
  return chars;
}

using FormUser = Object* (*)(JavaThread&, StoredForm);

Object* with_form(JavaThread& thread, std::u16string_view text, FormUser use) {
  if (std::ranges::any_of(text, [](char16_t c) { return c > 0xFF; })) {
    return use(thread, {{reinterpret_cast<const char*>(text.data()), 2 * text.size()}, true});
  }
  return use(thread, {std::string(text.begin(), text.end()), false});
}

Object* with_form(JavaThread& thread, std::string_view text, FormUser use) {
  const bool is_ascii = std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  return is_ascii ? use(thread, {text, false}) : with_form(thread, decode(text), use);
}

Object* allocate_string(JavaThread& thread, StoredForm form) {
  const HandleScope scope(thread);
  // An empty view may have no address, which would ask for no array.
  const char* bytes = form.bytes.empty() ? "" : form.bytes.data();
  const Handle value =
      thread.handle(new_byte_array(thread, {reinterpret_cast<const uint8_t*>(bytes), form.bytes.size()}));
  // Strings are needed before their class can be initialised.
  const Class* type = value ? string_class.load(thread) : nullptr;
  Object* string = type != nullptr ? new_instance(thread, *type) : nullptr;
  if (string == nullptr) return nullptr;
  string_coder.in<int8_t>(string) = form.is_utf16 ? 1 : 0;
  string_value.store(thread, string, value.get());
  return string;
}

// One part of the intern table: open addressing over weak root cells. Cells that the collector has cleared are
// released whenever the part fills up, so its size follows the number of live strings.
class alignas(kCacheLineSize) InternShard {
 public:
  // Adds `string`, unless it is null, if there is no equal one.
  Object* find_or_add(JavaThread& thread, StoredForm form, uint32_t hash, Object* string) {
    const Locked locked(mutex_);
    if (2 * count_ >= entries_.size()) rebuild();
    Entry& entry = probe(hash, [&](gc::RootCell* cell) {
      Object* known = gc::load_weak_root(thread, cell);
      if (known == nullptr || form_of(thread, known) != form) return false;
      string = known;
      return true;
    });
    if (entry.cell == nullptr && string != nullptr) {
      entry = {hash, cells().allocate()};
      gc::store_root(thread, entry.cell, string);
      ++count_;
    }
    return string;
  }

 private:
  struct Entry {
    uint32_t hash = 0;
    Low<gc::RootCell> cell;
  };

  static gc::RootSet& cells() {
    static gc::RootSet& set = *gc::RootSet::create(gc::RootSet::Kind::kWeak);
    return set;
  }

  // The entry that matches, or else an empty one.
  template <class Matches>
  Entry& probe(uint32_t hash, Matches matches) {
    for (size_t index = hash;; ++index) {
      Entry& entry = entries_[index & (entries_.size() - 1)];
      if (entry.cell == nullptr || (entry.hash == hash && matches(entry.cell))) return entry;
    }
  }

  void rebuild() {
    std::vector<Entry> live = std::move(entries_);
    std::erase_if(live, [](const Entry& entry) {
      if (entry.cell == nullptr) return true;
      if (!gc::is_cleared(entry.cell)) return false;
      cells().release(entry.cell);
      return true;
    });
    count_ = live.size();
    entries_.assign(std::bit_ceil(3 * count_ + 256), {});
    for (const Entry& entry : live) probe(entry.hash, [](gc::RootCell*) { return false; }) = entry;
  }

  Mutex mutex_;
  std::vector<Entry> entries_;
  size_t count_ = 0;
};

Object* find_or_add(JavaThread& thread, StoredForm form, Object* string) {
  constexpr size_t kShardCount = 16;
  // Never destroyed: daemon threads outlive static destructors.
  static auto* const shards = new InternShard[kShardCount];
  const uint64_t hash = std::hash<std::string_view>()(form.bytes);
  return shards[(hash >> 32) % kShardCount].find_or_add(thread, form, static_cast<uint32_t>(hash), string);
}

Object* intern_form(JavaThread& thread, StoredForm form) {
  if (Object* known = find_or_add(thread, form, nullptr)) return known;
  Object* string = allocate_string(thread, form);
  return string != nullptr ? find_or_add(thread, form, string) : nullptr;
}

Object* intern_string(JavaThread& thread, Object* string) {
  return string != nullptr ? find_or_add(thread, form_of(thread, string), string) : nullptr;
}

const BuiltinTable table{"java/lang/String", {{"intern", "()Ljava/lang/String;", builtin<intern_string>, kLeaf}}};

}  // namespace

Object* new_string(JavaThread& thread, std::string_view text) { return with_form(thread, text, allocate_string); }
Object* new_string(JavaThread& thread, std::u16string_view text) { return with_form(thread, text, allocate_string); }

int32_t string_length(JavaThread& thread, Object* string) {
  return static_cast<int32_t>(form_of(thread, string).length());
}

void copy_string_chars(JavaThread& thread, Object* string, int32_t start, int32_t count, char16_t* out) {
  const StoredForm form = form_of(thread, string);
  for (int32_t index = 0; index < count; ++index) out[index] = form[start + index];
}

std::string string_text(JavaThread& thread, Object* string) {
  return substring_text(thread, string, 0, string_length(thread, string));
}

std::string substring_text(JavaThread& thread, Object* string, int32_t start, int32_t count) {
  const StoredForm form = form_of(thread, string);
  std::string text;
  text.reserve(count);
  for (int32_t index = start; index < start + count; ++index) {
    const char16_t c = form[index];
    if (c != 0 && c < 0x80) {
      text += static_cast<char>(c);
      continue;
    }
    if (c < 0x800) {
      text += static_cast<char>(0xC0 | c >> 6);
    } else {
      text += static_cast<char>(0xE0 | c >> 12);
      text += static_cast<char>(0x80 | (c >> 6 & 0x3F));
    }
    text += static_cast<char>(0x80 | (c & 0x3F));
  }
  return text;
}

Object* intern(JavaThread& thread, Handle string) { return intern_string(thread, string.get()); }
Object* intern(JavaThread& thread, std::string_view text) { return with_form(thread, text, intern_form); }

JVM_EXPORT jobject JVM_InternString(JNIEnv* env, jobject string) { return enter<intern_string>(env, string); }

}  // namespace winnow::vm
