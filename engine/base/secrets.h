#pragma once

#include "base/settings.h"

#include <set>

namespace crossings {

/// Learns a run's passwords, keys and tokens from where they are given, and hides them wherever they turn up.
class Secrets {
public:
    static constexpr std::string_view mark = "*********(redacted)";
    /// Such as fs.s3a.secret.key, --api-key or DB_PWD.
    static bool isNamedAsOne(std::string_view name);
    /// With the values of options such as --password hidden, however short they are.
    static std::vector<std::string> hideOptions(std::vector<std::string> arguments);

    void learnSettings(const Settings& settings);
    void learnArguments(const std::vector<std::string>& arguments);
    /// Those that show by their form: in a URL, a connection string, or an assignment in a script.
    void learnFrom(std::string_view words);

    std::string hide(std::string_view words) const;
    std::string hideSetting(const std::string& name, const std::string& value) const;

private:
    void learn(std::string_view secret);

    /// So that a secret is hidden before any that is a part of it.
    struct LongestFirst {
        bool operator()(const std::string& one, const std::string& other) const {
            return one.size() != other.size() ? one.size() > other.size() : one < other;
        }
    };

    std::set<std::string, LongestFirst> known_;
    std::set<std::string> secretSettings_;
    std::string usersSettingPattern_; ///< spark.redaction.regex
    std::string usersTextPattern_;    ///< spark.redaction.string.regex
};

} // namespace crossings
