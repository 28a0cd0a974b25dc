// Native code always gets a copy of a string's characters, since most strings are stored as Latin-1.

#include <cstdlib>
#include <cstring>

#include "vm/jdk/strings.h"
#include "vm/jni/function_table.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

jstring new_utf16_string(JNIEnv* env, const jchar* chars, jsize length) {
  JniEntry entry(env);
  const std::u16string_view text(reinterpret_cast<const char16_t*>(chars), length);
  return entry.local<jstring>(new_string(entry.thread, text));
}

jstring new_utf8_string(JNIEnv* env, const char* text) {
  JniEntry entry(env);
  return text != nullptr ? entry.local<jstring>(new_string(entry.thread, text)) : nullptr;
}

jsize utf16_length(JNIEnv* env, jstring string) {
  JniEntry entry(env);
  return string_length(entry.thread, entry.object(string));
}

jsize utf8_length(JNIEnv* env, jstring string) {
  JniEntry entry(env);
  return static_cast<jsize>(string_text(entry.thread, entry.object(string)).size());
}

// Room for the characters and a terminator, which is set.
template <class Char>
Char* allocate_copy(JavaThread& thread, size_t length, jboolean* is_copy) {
  auto* copy = static_cast<Char*>(std::malloc((length + 1) * sizeof(Char)));
  if (copy == nullptr) {
    raise_out_of_memory(thread, "C heap space");
    return nullptr;
  }
  copy[length] = 0;
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

const jchar* get_utf16(JNIEnv* env, jstring reference, jboolean* is_copy) {
  JniEntry entry(env);
  Object* string = entry.object(reference);
  const int32_t length = string_length(entry.thread, string);
  auto* copy = allocate_copy<char16_t>(entry.thread, length, is_copy);
  if (copy != nullptr) copy_string_chars(entry.thread, string, 0, length, copy);
  return reinterpret_cast<jchar*>(copy);
}

const char* get_utf8(JNIEnv* env, jstring string, jboolean* is_copy) {
  if (string == nullptr) return nullptr;
  JniEntry entry(env);
  const std::string text = string_text(entry.thread, entry.object(string));
  char* copy = allocate_copy<char>(entry.thread, text.size(), is_copy);
  if (copy != nullptr) text.copy(copy, text.size());
  return copy;
}

template <class Char>
void release_copy(JNIEnv* /*env*/, jstring /*string*/, const Char* copy) {
  std::free(const_cast<Char*>(copy));
}

bool check_region(JavaThread& thread, Object* string, jsize start, jsize count) {
  if (start >= 0 && count >= 0 && start <= string_length(thread, string) - count) return true;
  raise(thread, "java/lang/StringIndexOutOfBoundsException");
  return false;
}

void get_utf16_region(JNIEnv* env, jstring reference, jsize start, jsize count, jchar* out) {
  JniEntry entry(env);
  Object* string = entry.object(reference);
  if (!check_region(entry.thread, string, start, count)) return;
  copy_string_chars(entry.thread, string, start, count, reinterpret_cast<char16_t*>(out));
}

void get_utf8_region(JNIEnv* env, jstring reference, jsize start, jsize count, char* out) {
  JniEntry entry(env);
  Object* string = entry.object(reference);
  if (!check_region(entry.thread, string, start, count) || out == nullptr) return;
  const std::string text = substring_text(entry.thread, string, start, count);
  std::memcpy(out, text.c_str(), text.size() + 1);
}

}  // namespace

void add_string_functions(JNINativeInterface_& table) {
  table.NewString = new_utf16_string;
  table.NewStringUTF = new_utf8_string;
  table.GetStringLength = utf16_length;
  table.GetStringUTFLength = utf8_length;
  table.GetStringChars = get_utf16;
  table.GetStringCritical = get_utf16;
  table.GetStringUTFChars = get_utf8;
  table.ReleaseStringChars = release_copy<jchar>;
  table.ReleaseStringCritical = release_copy<jchar>;
  table.ReleaseStringUTFChars = release_copy<char>;
  table.GetStringRegion = get_utf16_region;
  table.GetStringUTFRegion = get_utf8_region;
}

}  // namespace winnow::vm
