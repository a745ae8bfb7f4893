#pragma once

#include "heap/heap.h"

#include <span>

namespace crossings::heap {

/// crossings/jvm/tracing.py names these, and has checked their types.
enum class Op : std::uint8_t {
    Constant,
    Literal,
    Argument,
    Captured,
    Broadcast,
    Field,
    Make,
    Array,
    Zeros,
    Element,
    Length,
    Sum,
    Box,
    Unbox,
    Convert,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Less,
    Equal,
    Concat,
    When,
    Then,
    NonNull,
    Index,    ///< Of the element that a Tabulate is making.
    Tabulate, ///< Its arguments are the length, the Index and the element.
    Once,     ///< An object that is made on first use, and kept for the rest of the task.
};
Op opNamed(std::string_view name);

struct Instruction {
    Op op = Op::Constant;
    char kind = 'L';       ///< Of its value.
    std::vector<int> args; ///< Earlier instructions.
    Value number = 0;      ///< A constant, a position or a broadcast's id.
    int classId = 0;
    std::string literal;
};

/// A traced lambda. It takes and gives objects, as a generic Scala function does.
struct Function {
    std::vector<Instruction> code; ///< The last gives the result.
    std::string closure;           ///< What it captured, as an Object[] in Java serialization.
    int line = 0;
};

/// Runs a Function in one task.
class Interpreter {
public:
    /// `captured` holds the task's own copy of the closure, and `broadcast` gives a value on the same heap.
    Interpreter(const Function& function, std::shared_ptr<const Roots> captured,
                const std::function<std::shared_ptr<const Roots>(int)>& broadcast);
    /// Throws an Error in the JVM's words, with the function's line.
    Ref call(Mutator& objects, Ref first, Ref second = 0);

private:
    Value valueOf(int position);
    Value compute(const Instruction& step, int position);
    Value onObjects(const Instruction& step);
    Value onNumbers(const Instruction& step);
    Ref tabulate(const Instruction& step);
    Ref array(const Instruction& step);

    const Function& function_;
    std::shared_ptr<const Roots> captured_;
    std::vector<std::shared_ptr<const Roots>> constants_; ///< By instruction: literals, broadcasts and lazy values.
    std::vector<std::pair<Count, Value>> known_;          ///< By instruction: in which call it was computed, and what.
    Count calls_ = 0;
    Mutator* objects_ = nullptr;
    std::array<Ref, 2> arguments_{};
    std::u16string letters_;
};

} // namespace crossings::heap
