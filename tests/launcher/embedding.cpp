// Embeds the VM in the libjvm.so that its first argument names, and prints what the invocation API answers.

#include <dlfcn.h>
#include <jni.h>

#include <array>
#include <cstdio>
#include <string>
#include <thread>

namespace {

void print_property(JNIEnv* env, const char* name) {
  jclass system = env->FindClass("java/lang/System");
  jmethodID get = env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  auto* value = static_cast<jstring>(env->CallStaticObjectMethod(system, get, env->NewStringUTF(name)));
  const char* text = env->GetStringUTFChars(value, nullptr);
  std::printf("%s=%s\n", name, text);
  env->ReleaseStringUTFChars(value, text);
}

}  // namespace

int main(int argc, char** argv) {
  void* library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  const auto list = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));
  const auto count_vms = [&] {
    JavaVM* found = nullptr;
    jsize count = -1;
    list(&found, 1, &count);
    return count;
  };

  std::array<std::string, 3> texts{"-Dgreeting=hello", "-Xunheard-of", "exit"};
  void (*on_exit)(jint) = [](jint status) { std::printf("exit hook %d\n", status); };
  std::array<JavaVMOption, 3> options{
      {{texts[0].data(), nullptr}, {texts[1].data(), nullptr}, {texts[2].data(), reinterpret_cast<void*>(on_exit)}}};
  JavaVMInitArgs arguments{JNI_VERSION_10, options.size(), options.data(), JNI_TRUE};
  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  std::printf("before %d\n", count_vms());
  std::printf("create %d\n", create(&vm, reinterpret_cast<void**>(&env), &arguments));
  std::printf("after %d\n", count_vms());
  JavaVM* second_vm = nullptr;
  void* other_env = nullptr;
  std::printf("again %d\n", create(&second_vm, &other_env, &arguments));
  std::printf("bad version %d\n", vm->GetEnv(&other_env, 0x7777));
  print_property(env, "greeting");

  std::thread([&] {
    JNIEnv* own = nullptr;
    std::printf("attach %d\n", vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr));
    print_property(own, "java.specification.version");
    std::printf("detach %d\n", vm->DetachCurrentThread());
  }).join();

  if (argc > 2) {
    jclass system = env->FindClass("java/lang/System");
    env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), std::stoi(argv[2]));
  }
  std::printf("destroy %d\n", vm->DestroyJavaVM());
  std::printf("at the end %d\n", count_vms());
}
