// A coroutine that starts at once. Several run side by side until each is awaited; destroying one cancels it.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace pmad {

// GCC 11 cannot await a named object that is its own awaiter.
template <typename Awaited>
struct AwaiterOf {
  Awaited& awaited;
  bool await_ready() const { return awaited.await_ready(); }
  void await_suspend(std::coroutine_handle<> waiter) const { awaited.await_suspend(waiter); }
  auto await_resume() const { return awaited.await_resume(); }
};

template <typename T>
struct TaskResult {
  std::optional<T> value;
  void return_value(T result) { value = std::move(result); }
  T take() { return std::move(value).value(); }  // NOLINT(bugprone-unchecked-optional-access)
};

template <>
struct TaskResult<void> {
  void return_void() {}
  void take() {}
};

template <typename T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeWaiter : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle finished) noexcept { return finished.promise().waiter; }
  };

  struct promise_type : TaskResult<T> {
    std::coroutine_handle<> waiter = std::noop_coroutine();
    std::exception_ptr failure;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() { return {}; }
    ResumeWaiter final_suspend() noexcept { return {}; }
    void unhandled_exception() { failure = std::current_exception(); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  AwaiterOf<Task> operator co_await() { return {*this}; }
  bool await_ready() const { return handle_.done(); }
  void await_suspend(std::coroutine_handle<> waiter) { handle_.promise().waiter = waiter; }
  T await_resume() {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return handle_.promise().take();
  }

  // Waits for the end, and leaves the result or the failure for later.
  auto finished() {
    struct End : AwaiterOf<Task> {
      void await_resume() const {}
    };
    return End{{*this}};
  }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace pmad
