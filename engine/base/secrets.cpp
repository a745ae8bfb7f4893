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

/// Its first group is a secret that shows by its form.
Regex& secretInText() {
    const std::string& name = secretWord;
    static const std::string pattern = join(
        {
            R"((?i)(?|://[^/:@\s'"]{0,80}:(?!\d+/)([^\s'"]{1,200})@)",      // in a URL
            R"(://[^/:@\s'"]{1,80}:(?!\d)([^/@\s'"]{1,200}?)(?=…|\.\.\.))", // that was cut short
            R"((?:^|[?&;'"]|(?<![,(\s]) +)[\w.-]{0,80}?(?:sig|)" + name +   // or as its parameter
                R"()=([^\s&;'",(){}]{1,2000}+)(?![(),]))",
            name + R"(['"]?\]? ?[:=] ?[rb]?['"]([^'"\n]{6,2000})['"])",      // assigned
            R"(\.(?:config|set\w*|option)\(\s*['"][^'"\n]{0,120}?)" + name + // set on Spark
                R"((?![a-z])[^'"\n]{0,120}['"],\s*r?['"]([^'"\n]{1,2000})['"])",
            name + R"(['"],\s*(?:type=\w+,\s*)?default=['"]([^'"\n]{1,2000})['"])", // an option's default
            R"((?:password|identified by) ['"]([^'"\s]{1,400})['"])",               // in SQL
            R"(\bbearer ([\w.~+/=-]{16,2000})))",
        },
        "|");
    thread_local Regex regex(pattern);
    return regex;
}

/// A place for a secret, such as {password} in a format string, is none.
bool isPlaceholder(std::string_view found) {
    return found.starts_with('{') || found.starts_with('$') || found == "%s" || found.starts_with("*********");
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
        const bool cut = after.starts_with("…") || after.starts_with("...") || (after.empty() && length >= 12);
        return cut ? length : 0;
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
    Regex& regex = secretInText();
    regex.forEach(words, [&](std::string_view) {
        learn(regex.group(words, 1));
        return true;
    });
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
