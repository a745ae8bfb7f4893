#include "codec/pickle_writer.h"

#include "codec/utf8.h"
#include "data/decimal.h"

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;

class Pickler {
public:
    explicit Pickler(bool memoizes) : memoizes_(memoizes) {}

    void tuple(std::size_t size, const auto& item) {
        out += size > 3 ? "(" : "";
        for (std::size_t index = 0; index < size; ++index) {
            item(index);
        }
        out += size > 3 ? 't' : ")\x85\x86\x87"[size];
        if (size > 0) {
            memoize();
        }
    }

    void row(const data::Type& type, const auto& field) {
        if (converter_) {
            refer('h', 'j', *converter_);
        } else {
            out += "cpyspark.sql.types\n_create_row_inbound_converter\n";
            converter_ = memoize();
        }
        if (const auto known = schemas_.find(&type); known != schemas_.end()) {
            refer('h', 'j', known->second);
        } else {
            out += "cpyspark.sql.types\n_parse_datatype_json_string\n";
            string(type.json());
            out += "\x85R";
            schemas_[&type] = memoize();
        }
        out += "\x85R(";
        for (std::size_t index = 0; index < type.fields.size(); ++index) {
            field(index);
        }
        out += "tR";
        memoize();
    }

    void value(const Column& column, std::size_t at) {
        const Kind kind = column.type.kind;
        if (column.isNull(at)) {
            out += 'N';
        } else if (kind == Kind::String) {
            std::string spare;
            string(asJavaReads(column.string(at), spare));
        } else if (kind == Kind::Boolean) {
            out += column.integer(at) != 0 ? '\x88' : '\x89';
        } else if (column.type.isReal()) {
            number('G', std::byteswap(column.integer(at)), 8);
        } else if (kind == Kind::Decimal) {
            out += "cdecimal\nDecimal\n";
            string(data::showDecimal({column.decimal(at), column.type.scale}));
            out += "\x85R";
        } else if (kind == Kind::Binary) {
            number('B', column.string(at).size(), 4);
            out += column.string(at);
        } else if (kind == Kind::Struct) {
            row(column.type, [&](std::size_t field) { value(column.children[field], at); });
        } else if (column.type.isNested()) {
            out += kind == Kind::Map ? '}' : ']';
            memoize();
            out += '(';
            for (std::size_t part = column.begin(at); part < column.end(at); ++part) {
                std::ranges::for_each(column.children, [&](const Column& child) { value(child, part); });
            }
            out += kind == Kind::Map ? 'u' : 'e';
        } else {
            integer(column.integer(at));
        }
    }

    std::string out = "\x80\x02";

private:
    void number(char opcode, std::uint64_t bits, std::size_t width) {
        (out += opcode).append(reinterpret_cast<const char*>(&bits), width);
    }
    void refer(char shortForm, char longForm, std::size_t index) {
        index < 256 ? number(shortForm, index, 1) : number(longForm, index, 4);
    }

    std::size_t memoize() {
        if (memoizes_) {
            refer('q', 'r', memoSize_);
        }
        return memoSize_++;
    }

    void string(std::string_view words) {
        number('X', words.size(), 4);
        out += words;
        memoize();
    }

    void integer(std::int64_t whole) {
        if (whole >= 0 && whole < 65'536) {
            whole < 256 ? number('K', whole, 1) : number('M', whole, 2);
        } else if (std::in_range<std::int32_t>(whole)) {
            number('J', whole, 4);
        } else {
            const std::size_t size = data::shortestBytes(whole).size();
            out += '\x8a';
            number(static_cast<char>(size), whole, size);
        }
    }

    bool memoizes_;
    std::size_t memoSize_ = 0;
    std::optional<std::size_t> converter_;
    std::map<const data::Type*, std::size_t> schemas_;
};

} // namespace

bool needsConversion(const data::Type& type) {
    return type.isMoment() || type.isInterval() || type.kind == Kind::Struct ||
           std::ranges::any_of(type.fields, needsConversion, &data::Field::type);
}

std::string pickleRows(const data::Batch& batch, const data::Type& row, std::size_t first, std::size_t count,
                       bool asRows) {
    Pickler pickler(asRows);
    pickler.tuple(count, [&](std::size_t index) {
        const auto field = [&](std::size_t column) { pickler.value(*batch.columns[column], first + index); };
        asRows ? pickler.row(row, field) : pickler.tuple(batch.columns.size(), field);
    });
    return std::move(pickler.out += '.');
}

} // namespace crossings::codec
