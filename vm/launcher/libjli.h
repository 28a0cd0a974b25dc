// The JDK's launcher library. It is loaded from the JDK in use, since it calls that JDK's private classes.
#pragma once

#include <span>
#include <vector>

#include "vm/launcher/jdk_folder.h"

namespace winnow::launcher {

struct CommandLine {
  std::vector<const char*> words;
  size_t first_of_program;  // this word, and those after it, are not options of the VM's
};

class Libjli {
 public:
  explicit Libjli(const StockJdk& jdk);

  // Adds JDK_JAVA_OPTIONS and the contents of @argument files.
  CommandLine expand(std::span<char*> given, bool is_tool) const;

  // Runs the program, and returns its exit status. `tool_arguments` is empty unless it is one of the JDK's tools.
  int launch(const char* name, std::vector<const char*> tool_arguments, std::vector<const char*> words) const;

 private:
  template <class Signature>
  Signature* function(const char* name) const;

  const StockJdk& jdk_;
  void* library_;
};

}  // namespace winnow::launcher
