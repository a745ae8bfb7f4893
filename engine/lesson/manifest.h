#pragma once

#include "base/files.h"
#include "base/settings.h"

#include <toml++/toml.h>

#include <functional>

namespace crossings::lesson {

inline constexpr Bytes largestManifest = 1 * MiB;

/// Throws an Error of the form "file:line: fault".
toml::table parseManifest(const Path& file);

/// A table of a manifest, whose every fault names its line.
class Section {
public:
    using Names = std::vector<std::string>;

    /// Rejects any key but `keys`.
    Section(const Path& file, const toml::node& node, const Names& keys);
    Section child(const toml::node& node, const Names& keys) const { return {file_, node, keys}; }

    const toml::node* find(std::string_view key) const { return node_.as_table()->get(key); }
    bool has(std::string_view key) const { return find(key) != nullptr; }
    const toml::node& require(std::string_view key) const;
    int line() const;

    /// The key is required unless there is a fallback.
    std::string words(std::string_view key, const std::optional<std::string>& fallback = {}) const;
    bool flag(std::string_view key) const;
    std::optional<int> number(std::string_view key) const;
    /// One value, a list of them, or none.
    Names names(std::string_view key) const;
    const toml::array& list(std::string_view key, std::size_t least = 0) const;
    std::string scalar(const toml::node& value) const;
    /// Those of the key "conf", laid over `settings`.
    Settings settingsOver(Settings settings) const;

    [[noreturn]] void reject(const toml::node& at, const std::string& fault) const;
    /// At the key, or at the table if it lacks the key.
    [[noreturn]] void reject(std::string_view key, const std::string& fault) const;
    /// Gives an Error from `check` the place of the value that it checks.
    void checking(std::string_view key, const std::function<void()>& check) const;
    void checking(const toml::node& at, const std::function<void()>& check) const;

private:
    void addSettings(const toml::node& node, const std::string& name, Settings& settings) const;

    const Path& file_;
    const toml::node& node_;
};

} // namespace crossings::lesson
