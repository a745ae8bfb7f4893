#include "expr/csv_dialect.h"

namespace crossings::expr {

Dialect::Dialect(const RecordOptions& options, bool writes)
    : separator(options.get("sep", ",")), nullValue(options.get("nullvalue")), quote_(options.get("quote", "\"")[0]),
      escape_(options.get("escape", "\\")[0]), trimsLeft_(options.isOn("ignoreleadingwhitespace", writes)),
      trimsRight_(options.isOn("ignoretrailingwhitespace", writes)), quotesAll_(options.isOn("quoteall")),
      multiLine_(options.isOn("multiline")) {}

bool Dialect::endsInQuotes(Text line, bool open) {
    unclosed_ = false;
    split(open ? Text(quote_ + std::string(line)) : line, [](auto) {});
    return unclosed_;
}

void Dialect::write(Text field, std::string& out) const {
    field = stripped(field, trimsLeft_, trimsRight_);
    if (quote_ == 0 || !(quotesAll_ || field.empty() || field.contains(separator) || field.contains(quote_) ||
                         field.find_first_of("\r\n") != Text::npos)) {
        out += field;
        return;
    }
    out += quote_;
    for (const char letter : field) {
        out.append(letter == quote_ || letter == escape_ ? 1 : 0, escape_) += letter;
    }
    out += quote_;
}

Text Dialect::stripped(Text field, bool left, bool right) const {
    const auto isBlank = [&](char letter) { return letter > 0 && letter <= ' ' && letter != separator[0]; };
    for (; left && !field.empty() && isBlank(field.front()); field.remove_prefix(1)) {
    }
    for (; right && !field.empty() && isBlank(field.back()); field.remove_suffix(1)) {
    }
    return field;
}

/// Returns where the next separator is. Of unescaped quotes in a row, the last ends the field. If more follows it, the
/// field keeps its quotes and runs up to that separator.
std::size_t Dialect::unquote(Text record) {
    unquoted_ = record.size() == 1 ? record : ""; // a lone quote stands for itself
    for (std::size_t at = 1; at < record.size(); ++at) {
        const char next = at + 1 < record.size() ? record[at + 1] : '\0';
        if (record[at] == escape_ && escape_ != 0 && (next == quote_ || next == escape_)) {
            unquoted_ += record[++at];
        } else if (record[at] == escape_ && escape_ != quote_ && at + 1 == record.size() && !multiLine_) {
            break; // it escapes the end of the line
        } else if (record[at] != quote_ || next == quote_) {
            unquoted_ += record[at];
        } else {
            const std::size_t end = record.find(separator, at + 1);
            const Text after = record.substr(0, end).substr(at + 1);
            if (const Text more = stripped(after, true, false); !more.empty()) {
                // Spark's parser repeats a line's last quote, if it went astray at a blank.
                const bool repeats = end == Text::npos && !multiLine_ && more != after && more.ends_with(quote_) &&
                                     !more.starts_with(quote_);
                unquoted_ = text("{}{}{}{}", quote_, unquoted_, quote_, stripped(after, false, trimsRight_));
                unquoted_.append(repeats ? 1 : 0, quote_);
            }
            return end;
        }
    }
    unclosed_ = true;
    return Text::npos;
}

} // namespace crossings::expr
