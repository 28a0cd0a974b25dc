#pragma once

#include <type_traits>
#include <utility>

namespace winnow {

// A borrowed callable, for parameters: it must not outlive the call that it is passed to.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
  FunctionRef(F&& callable)
      : callable_(const_cast<void*>(reinterpret_cast<const void*>(&callable))),
        invoke_([](void* f, Args... args) -> Result {
          return (*reinterpret_cast<std::remove_reference_t<F>*>(f))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  void* callable_;
  Result (*invoke_)(void*, Args...);
};

}  // namespace winnow
