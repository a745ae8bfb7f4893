#include "base/secrets.h"

#include "base/regex.h"
#include "base/text.h"

namespace crossings {
namespace {

constexpr std::size_t mostKnown = 500;
constexpr std::size_t shortestAnywhere = 8; ///< A shorter secret is hidden only as a word of its own.

/// What a secret's name ends in, or has as one of its parts.
const std::string secretWord =
    R"((?:secret|passw(?:or)?d|passphrase|(?<![a-z])(?:db|user|admin)?pwd|(?<![a-z])pass|token|credentials?|)"
    R"((?<![a-z])sas|signature|authorization|)"
    R"((?:access|account|api|app|auth|encryption|master|private|secret|shared|signing|subscription)[._-]?key))";

/// A Python string, whose text is the first group.
const std::string literal = R"re([rbu]{0,2}(?|"""(.{1,4000}?)"""|'''(.{1,4000}?)'''|)re"
                            R"re("((?:[^"\\\n]++|\\.)++)"|'((?:[^'\\\n]++|\\.)++)'))re";

/// Its first group is a secret that shows by its form.
Regex& secretInText() {
    const std::string& name = secretWord;
    const std::string inName = name + R"((?![a-z])[\w.-]{0,80}+)";
    static const std::string pattern = join(
        {
            R"((?is)(?|://[^/:@\s'"]{0,80}:(?!\d+/)([^\s'"]{1,200})@)",     // in a URL
            R"(://[^/:@\s'"]{1,80}:(?!\d)([^/@\s'"]{1,200}?)(?=…|\.\.\.))", // that was cut short
            R"((?:^|[?&;'"]|(?<![,(\s]) +)[\w.-]{0,80}?(?:sig|)" + name +   // or as its parameter
                R"()=([^\s&;'",(){}]{1,2000}+)(?![(),]))",
            R"(oracle:\w+:\w+/([^\s'"@]{1,200})@)",
            inName + R"(['"]?\]?(?: *: *[\w\[\]| ]{1,40}?)? *[:=] *(?:\(\s*)?(?!['"][^'"]{1,3}['"][\s,)]))" +
                literal, // assigned
            R"(\b(?:config|set\w*|option|get|getenv)\(\s*['"][^'"\n]{0,120}?)" + inName + R"(['"],\s*)" + literal,
            R"(\(['"]\w+\.[\w.-]{0,120}?)" + inName + R"(['"],\s*)" + literal + R"(\))", // a setting as a pair
            inName + R"(['"],\s*(?:type=\w+,\s*)?default=)" + literal,
            R"((?:password|identified by) ['"]([^'"\s]{1,400})['"])", // in SQL
            R"(\bbearer ([\w.~+/=-]{16,2000})))",
        },
        "|");
    thread_local Regex regex(pattern);
    return regex;
}

/// A place for a secret, such as {password} in a format string, is none.
bool isPlaceholder(std::string_view found) {
    thread_local Regex regex(R"(^(?:\$?\{[\w.\[\]'()]*(?:\}.*)?|\$[A-Z_]+|%s|\*{9}.*)$)");
    return regex.find(found);
}

bool isLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// How much of `secret` stands at `at`: all of it, its start if the text was cut short there, or else nothing.
std::size_t lengthShown(std::string_view words, std::size_t at, std::string_view secret) {
    const std::string_view rest = words.substr(at);
    const std::size_t length = std::ranges::mismatch(rest, secret).in1 - rest.begin();
    const std::string_view after = rest.substr(length);
    if (length < secret.size()) {
        return after.starts_with("…") || after.starts_with("...") ? length : 0;
    }
    const bool insideWord = (at > 0 && isLetter(words[at - 1])) || (!after.empty() && isLetter(after[0]));
    return secret.size() < shortestAnywhere && insideWord ? 0 : length;
}

void hideEach(std::string& words, std::string_view secret) {
    for (std::size_t at = 0; (at = words.find(secret.substr(0, 4), at)) != std::string::npos; ++at) {
        if (const std::size_t length = lengthShown(words, at, secret); length > 0) {
            words.replace(at, length, Secrets::mark);
            at += Secrets::mark.size() - 1;
        }
    }
}

std::string hideMatches(std::string_view words, Regex& regex, int group) {
    std::string hidden;
    const char* copied = words.begin();
    regex.forEach(words, [&](std::string_view) {
        if (const std::string_view found = regex.group(words, group); !found.empty() && !isPlaceholder(found)) {
            hidden.append(std::exchange(copied, found.end()), found.begin()).append(Secrets::mark);
        }
        return true;
    });
    return hidden.append(copied, words.end());
}

/// The strings that a line such as `user, password = "bob", "X"` gives to the names of secrets.
std::vector<std::string_view> assignedTogether(std::string_view words) {
    thread_local Regex assignment(R"((?m)^ *(\w+(?:, *\w+)+) *= *\(?(.+))");
    thread_local Regex item(" *(?:" + literal + "|[^,]+),?");
    std::vector<std::string_view> found;
    assignment.forEach(words, [&](std::string_view) {
        const auto names = split(assignment.group(words, 1), ',');
        const std::string_view values = assignment.group(words, 2);
        auto name = names.begin();
        item.forEach(values, [&](std::string_view) {
            if (Secrets::isNamedAsOne(*name)) {
                found.push_back(item.group(values, 1));
            }
            return ++name != names.end();
        });
        return true;
    });
    return found;
}

/// What a string of the script holds when it runs, as far as quotes and backslashes go.
std::string unescaped(std::string_view written) {
    std::string value;
    for (std::size_t at = 0; at < written.size(); ++at) {
        if (written[at] == '\\' && at + 1 < written.size()) {
            ++at;
        }
        value += written[at];
    }
    return value;
}

/// Nothing for a pattern that cannot be read. Our own runs refuse one, and a log's has been applied by Spark.
std::string ifValid(const Settings& settings, const std::string& name, const std::string& otherwise) {
    try {
        const std::string& pattern = settings.at(name);
        const Regex checked(pattern);
        return pattern;
    } catch (const std::exception&) {
        return otherwise;
    }
}

} // namespace

bool Secrets::isNamedAsOne(std::string_view name) {
    thread_local Regex regex("(?i)" + secretWord + "(?![a-z])|secret|password");
    return name != "PWD" && regex.find(name);
}

std::vector<std::string> Secrets::hideOptions(std::vector<std::string> arguments) {
    bool valueFollows = false;
    for (std::string& argument : arguments) {
        const auto equals = argument.find('=');
        if (std::exchange(valueFollows, false)) {
            argument = mark;
        } else if (equals == std::string::npos) {
            valueFollows = argument.starts_with('-') && isNamedAsOne(argument);
        } else if (!argument.substr(0, equals).contains('/') && isNamedAsOne(argument.substr(0, equals))) {
            argument.replace(equals + 1, std::string::npos, mark);
        }
    }
    return arguments;
}

void Secrets::learnSettings(const Settings& settings) {
    usersSettingPattern_ = ifValid(settings, "spark.redaction.regex", usersSettingPattern_);
    usersTextPattern_ = ifValid(settings, "spark.redaction.string.regex", usersTextPattern_);
    Regex users(usersSettingPattern_.empty() ? "(*FAIL)" : usersSettingPattern_);
    for (const auto& [name, value] : settings) {
        if (name.starts_with("spark.redaction.")) {
            continue;
        }
        learnFrom(value);
        if (isNamedAsOne(name) || users.find(name) || users.find(value)) {
            secretSettings_.insert(name);
            learn(value);
        }
    }
}

void Secrets::learnArguments(const std::vector<std::string>& arguments) {
    for (const auto& [given, hidden] : std::views::zip(arguments, hideOptions(arguments))) {
        learnFrom(given);
        if (given != hidden) {
            learn(std::string_view(given).substr(hidden.size() - mark.size()));
        }
    }
}

void Secrets::learnFrom(std::string_view words) {
    std::vector<std::string_view> found = assignedTogether(words);
    Regex& regex = secretInText();
    regex.forEach(words, [&](std::string_view) {
        found.push_back(regex.group(words, 1));
        return true;
    });
    for (const std::string_view secret : found) {
        learn(secret);
        learn(unescaped(secret));
    }
}

/// What is as plain as "true" or "100" would be hidden in many places that have nothing to do with it.
void Secrets::learn(std::string_view secret) {
    secret = trimmed(secret);
    const bool plain = secret.size() < 4 || lowered(secret) == "true" || lowered(secret) == "false" ||
                       (secret.size() < 6 && parseNumber<double>(secret));
    if (!plain && !isPlaceholder(secret) && known_.size() < mostKnown) {
        known_.emplace(secret);
    }
}

std::string Secrets::hide(std::string_view given) const {
    std::string words(given);
    for (const std::string& secret : known_) {
        hideEach(words, secret);
    }
    if (!usersTextPattern_.empty()) {
        Regex users(usersTextPattern_);
        words = hideMatches(words, users, 0);
    }
    return hideMatches(words, secretInText(), 1);
}

std::string Secrets::hideSetting(const std::string& name, const std::string& value) const {
    // Spark's own rule looks at values too.
    thread_local Regex inValue("(?i)secret|password|token|access[.]?key");
    const bool secret = secretSettings_.contains(name) || isNamedAsOne(name) ||
                        (inValue.find(value) && !name.starts_with("spark.redaction."));
    return secret ? std::string(mark) : hide(value);
}

} // namespace crossings
