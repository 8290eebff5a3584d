#pragma once

namespace mrcheck {

// Several threads may judge the connections of a capture. A monitor awaits its turn before it touches anything that
// connections share, so the result is that of one thread.
class Turn {
 public:
  // Returns once every earlier frame has been judged. No later frame gets its turn before the present one is done.
  virtual void await() = 0;

 protected:
  ~Turn() = default;
};

}  // namespace mrcheck
