#include "harness/commands/commands.h"

int main(int count, char** words) {
  mrcheck::Console console(stdout, stderr);
  int status = 2;
  try {
    status = mrcheck::run_program({words + 1, words + count}, console);
  } catch (const std::bad_alloc&) {
    console.complain("there is not enough memory for this input");
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  console.complain("standard output cannot be written");
  return 2;
}
