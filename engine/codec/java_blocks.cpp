#include "codec/java_blocks.h"

#include "base/text.h"
#include <sstream>

namespace crossings::codec {
namespace {

constexpr char shortBlockCode = 0x77;
constexpr char blocksEndCode = 0x78;
constexpr char longBlockCode = 0x7A;
constexpr std::size_t largestJavaBlock = 1024; // ObjectOutputStream's buffer

int widthOfForm(char form) {
    return form == 'S' ? 2 : heap::widthOf(form);
}

/// The data of one object's blocks, as if there were no breaks between them.
class BlockInput {
public:
    explicit BlockInput(Input& in) : in_(in) {}

    std::uint8_t byte() {
        while (left_ == 0) {
            if (!nextBlock()) {
                fail("java.io.EOFException: readObject reads more than writeObject wrote");
            }
        }
        --left_;
        return in_.byte();
    }

    heap::Value number(int width) {
        heap::Value value = std::int8_t(byte()); // NOLINT(bugprone-signed-char-misuse): it carries the sign
        for (int read = 1; read < width; ++read) {
            value = heap::Value((std::uint64_t(value) << 8U) | byte());
        }
        return value;
    }

    std::u16string letters() {
        std::string bytes(std::uint16_t(number(2)), 0);
        in_.note(Role::Length, "length", [&] { return std::to_string(bytes.size()); });
        std::ranges::generate(bytes, [&] { return char(byte()); });
        std::stringbuf source(bytes);
        Input whole(source, nullptr);
        std::u16string letters;
        while (whole.peek() >= 0) {
            const auto letter = whole.letter();
            if (!letter) {
                fail("java.io.UTFDataFormatException: malformed input");
            }
            letters += *letter;
        }
        return letters;
    }

    /// As the JVM does, it passes over what readObject left unread.
    void finish() {
        while (left_ > 0 || nextBlock()) {
            for (; left_ > 0; --left_) {
                in_.byte();
            }
        }
    }

private:
    bool nextBlock() {
        const char code = char(in_.byte());
        if (code == blocksEndCode) {
            in_.note(Role::Framing, "end of block");
            return false;
        }
        if (code != shortBlockCode && code != longBlockCode) {
            fail("java.io.StreamCorruptedException: invalid type code: {:02X}", std::uint8_t(code));
        }
        left_ = code == shortBlockCode ? in_.byte() : std::uint32_t(in_.number(4, std::endian::big));
        in_.note(Role::Framing, "block", [&] { return std::to_string(left_); });
        return true;
    }

    Input& in_;
    std::size_t left_ = 0;
};

void putText(const heap::Mutator& objects, heap::Ref string, std::string& data) {
    if (string == 0) {
        fail("java.lang.NullPointerException: writeUTF was given null");
    }
    std::string letters;
    putLetters(letters, heap::lettersOf(objects, string), true);
    if (letters.size() > 0xFFFF) {
        fail("java.io.UTFDataFormatException: writeUTF takes at most 65,535 bytes");
    }
    putNumber(data, std::ssize(letters), 2, std::endian::big);
    data += letters;
}

} // namespace

void writeByHand(const heap::Mutator& objects, heap::Ref object, std::string& out) {
    const heap::Class& type = objects.classOf(object);
    std::string data;
    for (const auto& [field, form] : type.handWritten.value()) {
        const heap::Value value = objects.get(object, type.fields[field]);
        if (form == 'U') {
            putText(objects, heap::Ref(value), data);
        } else {
            putNumber(data, value, widthOfForm(form), std::endian::big);
        }
    }
    for (std::size_t start = 0; start < data.size(); start += largestJavaBlock) {
        const std::string_view block = std::string_view(data).substr(start, largestJavaBlock);
        const bool isShort = block.size() <= 0xFF;
        out += isShort ? shortBlockCode : longBlockCode;
        putNumber(out, std::ssize(block), isShort ? 1 : 4, std::endian::big);
        out += block;
    }
    out += blocksEndCode;
}

void readByHand(heap::Mutator& objects, heap::Ref object, Input& in) {
    static const std::vector<heap::HandWritten> none;
    const heap::Class& type = objects.classOf(object);
    BlockInput blocks(in);
    for (const auto& [position, form] : type.handWritten ? *type.handWritten : none) {
        const heap::Field& field = type.fields[position];
        const heap::Value value =
            form == 'U' ? heap::newString(objects, blocks.letters()) : blocks.number(widthOfForm(form));
        in.note(Role::Value, field.name, [&] { return heap::show(objects, value, field.kind()); });
        objects.set(object, field, value);
    }
    blocks.finish();
}

} // namespace crossings::codec
