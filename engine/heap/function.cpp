#include "heap/function.h"

#include "base/text.h"
#include "heap/values.h"

#include <cmath>

namespace crossings::heap {
namespace {

Value narrowed(std::uint64_t bits, char kind) {
    return kind == 'I' ? std::int32_t(bits) : kind == 'B' ? std::int8_t(bits) : Value(bits);
}

/// As the JVM's d2i and d2l, which saturate.
Value truncated(double real, char kind) {
    const Value most = kind == 'J' ? std::numeric_limits<Value>::max() : std::numeric_limits<std::int32_t>::max();
    return std::isnan(real)            ? 0
           : real >= double(most)      ? most
           : real <= -double(most) - 1 ? -most - 1
                                       : narrowed(Value(real), kind);
}

double onReals(Op op, double left, double right) {
    switch (op) {
    case Op::Add:
        return left + right;
    case Op::Subtract:
        return left - right;
    case Op::Multiply:
        return left * right;
    case Op::Divide:
        return left / right;
    default:
        const double rest = std::fmod(left, right);
        return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
    }
}

/// They wrap around as the JVM's do, and round down as Python's do.
std::uint64_t onWholeNumbers(Op op, Value left, Value right) {
    if (op == Op::Divide || op == Op::Modulo) {
        if (right == 0) {
            fail("java.lang.ArithmeticException: / by zero");
        }
        const std::uint64_t quotient = right == -1
                                           ? -std::uint64_t(left)
                                           : (left / right) - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
        return op == Op::Divide ? quotient : left - (quotient * right);
    }
    const auto first = std::uint64_t(left);
    return op == Op::Add ? first + right : op == Op::Subtract ? first - right : first * right;
}

} // namespace

Op opNamed(std::string_view name) {
    static const auto names = split(
        "constant literal argument captured broadcast field make array zeros element length sum box "
        "unbox convert add subtract multiply divide modulo less equal concat when then nonNull index tabulate once",
        ' ');
    return Op(std::ranges::find(names, name) - names.begin());
}

Interpreter::Interpreter(const Function& function, std::shared_ptr<const Roots> captured,
                         const std::function<std::shared_ptr<const Roots>(int)>& broadcast)
    : function_(function), captured_(std::move(captured)), constants_(function.code.size()),
      known_(function.code.size()) {
    for (auto&& [step, constant] : std::views::zip(function.code, constants_)) {
        if (step.op == Op::Broadcast) {
            constant = broadcast(int(step.number));
        } else if (step.op == Op::Literal) {
            Mutator objects(captured_->heap);
            constant = objects.keep(newString(objects, step.literal));
        }
    }
}

Ref Interpreter::call(Mutator& objects, Ref first, Ref second) {
    objects_ = &objects;
    arguments_ = {first, second};
    ++calls_;
    try {
        return Ref(valueOf(int(function_.code.size()) - 1));
    } catch (const Error& error) {
        throw Error(error.what(), function_.line, error.fault);
    }
}

// Once in each call, so that an object that the lambda made and used twice is one object.
Value Interpreter::valueOf(int position) {
    if (known_[position].first != calls_) {
        known_[position] = {calls_, compute(function_.code[position], position)};
    }
    return known_[position].second;
}

Value Interpreter::compute(const Instruction& step, int position) {
    switch (step.op) {
    case Op::Constant:
        return step.number;
    case Op::Literal:
    case Op::Broadcast:
        return constants_[position]->refs[0];
    case Op::Argument:
        return arguments_.at(step.number);
    case Op::Captured:
        return recordsOf(*objects_, *captured_)[step.number];
    case Op::When:
        return valueOf(step.args[valueOf(step.args[0]) != 0 ? 1 : 2]);
    case Op::Then:
        valueOf(step.args[0]);
        return valueOf(step.args[1]);
    case Op::Tabulate:
        return tabulate(step);
    case Op::Once:
        if (!constants_[position]) {
            constants_[position] = objects_->keep(Ref(valueOf(step.args[0])));
        }
        return constants_[position]->refs[0];
    default:
        return step.op >= Op::Convert && step.op <= Op::Equal ? onNumbers(step) : onObjects(step);
    }
}

Value Interpreter::onNumbers(const Instruction& step) {
    const char given = function_.code[step.args[0]].kind;
    const Value left = valueOf(step.args[0]);
    const auto real = [](Value bits) { return std::bit_cast<double>(bits); };
    if (step.op == Op::Convert) {
        return step.kind == 'D' ? std::bit_cast<Value>(double(left))
               : given == 'D'   ? truncated(real(left), step.kind)
                                : narrowed(left, step.kind);
    }
    const Value right = valueOf(step.args[1]);
    if (step.op == Op::Less) {
        return Value{given == 'D' ? real(left) < real(right) : left < right};
    }
    if (step.op == Op::Equal && isReference(given) && left != right && left != 0 && right != 0) {
        std::array<std::string, 2> keys;
        appendKey(*objects_, Ref(left), keys[0]);
        appendKey(*objects_, Ref(right), keys[1]);
        return Value{keys[0] == keys[1]};
    }
    if (step.op == Op::Equal) {
        return Value{given == 'D' ? real(left) == real(right) : left == right};
    }
    return given == 'D' ? std::bit_cast<Value>(onReals(step.op, real(left), real(right)))
                        : narrowed(onWholeNumbers(step.op, left, right), step.kind);
}

Ref Interpreter::tabulate(const Instruction& step) {
    const Class& type = objects_->classes[step.classId];
    const int index = step.args[1];
    const int element = step.args[2];
    const Ref made = objects_->allocateArray(type, std::max<Value>(valueOf(step.args[0]), 0));
    for (Count place = 0; place < objects_->length(made); ++place) {
        known_[index] = {calls_, place};
        for (int later = index + 1; later <= element; ++later) { // only these can depend on the index
            known_[later] = {};
        }
        objects_->setElement(made, place, valueOf(element), type.element[0]);
    }
    return made;
}

Ref Interpreter::array(const Instruction& step) {
    const Ref object = Ref(valueOf(step.args[0]));
    const Class& wanted = objects_->classes[step.classId];
    return object != 0 && wanted.isArray() && objects_->classOf(object).isAssignableTo(wanted.name)
               ? object
               : checked(*objects_, object, wanted);
}

Value Interpreter::onObjects(const Instruction& step) {
    Mutator& objects = *objects_;
    const Class& type = objects.classes[step.classId];
    switch (step.op) {
    case Op::Field:
    case Op::Unbox:
        return objects.get(checked(objects, Ref(valueOf(step.args[0])), type), type.fields[step.number]);
    case Op::NonNull:
        return checked(objects, Ref(valueOf(step.args[0])), type);
    case Op::Box:
        return objects.box(function_.code[step.args[0]].kind, valueOf(step.args[0]));
    case Op::Zeros:
        return objects.allocateArray(type, valueOf(step.args[0]));
    case Op::Make:
    case Op::Array: {
        const Ref made = type.isArray() ? objects.allocateArray(type, std::ssize(step.args)) : objects.allocate(type);
        for (const auto [index, arg] : step.args | std::views::enumerate) {
            type.isArray() ? objects.setElement(made, index, valueOf(arg), type.element[0])
                           : objects.set(made, type.fields[index], valueOf(arg));
        }
        return made;
    }
    case Op::Length:
        return type.isArray() ? objects.length(array(step)) : Value(lettersOf(objects, array(step)).size());
    case Op::Element: {
        const Ref items = array(step);
        const Value index = valueOf(step.args[1]);
        if (index < 0 || index >= objects.length(items)) {
            fail("java.lang.ArrayIndexOutOfBoundsException: Index {} out of bounds for length {}", index,
                 objects.length(items));
        }
        return objects.element(items, index, type.element[0]);
    }
    case Op::Sum: { // of primitives, or of their boxes
        const Ref items = array(step);
        const Class& box = objects.classes[step.number];
        Value sum = 0;
        for (Count index = 0; index < objects.length(items); ++index) {
            Value item = objects.element(items, index, type.element[0]);
            item = isReference(type.element[0]) ? objects.get(checked(objects, Ref(item), box), box.fields[0]) : item;
            sum = step.kind == 'D' ? std::bit_cast<Value>(std::bit_cast<double>(sum) + std::bit_cast<double>(item))
                                   : narrowed(std::uint64_t(sum) + item, step.kind);
        }
        return sum;
    }
    default:
        std::ranges::for_each(step.args, [&](int arg) { valueOf(arg); }); // first, since they may use the buffer too
        letters_.clear();
        for (const int arg : step.args) {
            const char kind = function_.code[arg].kind;
            if (kind == 'L' && valueOf(arg) != 0) {
                lettersOf(objects, checked(objects, Ref(valueOf(arg)), objects.classes[Classes::String]))
                    .appendTo(letters_);
            } else {
                letters_.append_range(show(objects, valueOf(arg), kind));
            }
        }
        return newString(objects, letters_);
    }
}

} // namespace crossings::heap
