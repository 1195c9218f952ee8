// The part of scenario.h that needs no HIP: declaring scenarios and talking to the driver.
#pragma once
#include <initializer_list>

namespace hipcheck::scenario {

struct Attribute {
  const char* key;
  const char* text = "";
  int number = 0;
};

// What may follow a scenario's name and rule. docs/internals/testing.md describes each.
struct Attributes {
  static Attribute min_hip(int major, int minor = 0) {
    return {"min_hip", "", major * 100 + minor};
  }
  static Attribute max_hip(int major, int minor = 99) {
    return {"max_hip", "", major * 100 + minor};
  }
  static Attribute options(const char* text) { return {"options", text}; }
  static Attribute env(const char* assignment) { return {"env", assignment}; }
  static Attribute devices(int count) { return {"devices", "", count}; }
  static Attribute cpu_device() { return {"cpu_device"}; }
  static Attribute packed() { return {"packed"}; }
  static Attribute both_layouts() { return {"both_layouts"}; }
  static Attribute severity(const char* name) { return {"severity", name}; }
  static Attribute says(const char* text) { return {"says", text}; }
  static Attribute also(const char* rule) { return {"also", rule}; }
  static Attribute may_crash() { return {"may_crash"}; }
};

bool add(const char* name, const char* rule, void (*body)(bool buggy),
         std::initializer_list<Attribute> attributes);

// Writes one line for the driver, at once, since the program may be about to crash.
void tell(const char* what, const char* file, int line, const char* text);

[[noreturn]] void skip(const char* reason);

void check_status(int status, const char* file, int line, const char* call);

struct Place {
  const char* file;
  int line;
  void relate(const char* role) const { tell("related", file, line, role); }
};

}  // namespace hipcheck::scenario

#define SCENARIO_DEFINE(name, rule, ...)                                                      \
  namespace {                                                                                 \
  struct Scenario##name : ::hipcheck::scenario::Attributes {                                  \
    static bool add() { return ::hipcheck::scenario::add(#name, rule, body, {__VA_ARGS__}); } \
    static void body(bool buggy);                                                             \
    static inline const bool added = add();                                                   \
  };                                                                                          \
  }                                                                                           \
  void Scenario##name::body([[maybe_unused]] const bool buggy)

// A program that runs twice: with `buggy` set it must break `rule`; without, it must be silent.
#define BUG(name, rule, ...) SCENARIO_DEFINE(name, rule, __VA_ARGS__)

// A program that must be silent.
#define CORRECT(name, ...) SCENARIO_DEFINE(name, "", __VA_ARGS__)

// A HIP call that must succeed, except in a buggy run.
#define OK(...)                                                                         \
  ::hipcheck::scenario::check_status(static_cast<int>(__VA_ARGS__), __FILE__, __LINE__, \
                                     #__VA_ARGS__)

// A condition that must hold in every run.
#define ENSURE(...) \
  ((__VA_ARGS__) ? void() : ::hipcheck::scenario::tell("untrue", __FILE__, __LINE__, #__VA_ARGS__))

// FLAGGED(expression) and RELATED(role, expression) mark a line and yield the expression's value.
// They take their arguments in a second step, because clang's __LINE__ inside a function-like macro
// is that of the closing parenthesis, while debug information names the first line.
// clang-format off
#define FLAGGED (::hipcheck::scenario::tell("flagged", __FILE__, __LINE__, ""), SCENARIO_VALUE
#define SCENARIO_VALUE(...) __VA_ARGS__)
#define RELATED (::hipcheck::scenario::Place{__FILE__, __LINE__} SCENARIO_ROLE_AND_VALUE
#define SCENARIO_ROLE_AND_VALUE(role, ...) .relate(role), __VA_ARGS__)
// clang-format on
