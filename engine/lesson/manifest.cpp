#include "lesson/manifest.h"

#include "base/text.h"

namespace crossings::lesson {

toml::table parseManifest(const Path& file) {
    try {
        return toml::parse(readFile(file, largestManifest));
    } catch (const toml::parse_error& error) {
        fail("{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
}

Section::Section(const Path& file, const toml::node& node, const Names& keys) : file_(file), node_(node) {
    if (!node.is_table()) {
        reject(node, "expected a table");
    }
    for (const auto& [key, value] : *node.as_table()) {
        if (!std::ranges::contains(keys, key.str())) {
            const auto meant = nearest(key.str(), keys);
            reject(value, text("unknown key '{}'{}", key.str(), meant ? text("; did you mean '{}'?", *meant) : ""));
        }
    }
}

int Section::line() const {
    return std::max(int(node_.source().begin.line), 1);
}

void Section::reject(const toml::node& at, const std::string& fault) const {
    fail("{}:{}: {}", file_.string(), std::max(int(at.source().begin.line), 1), fault);
}

void Section::reject(std::string_view key, const std::string& fault) const {
    reject(has(key) ? *find(key) : node_, fault);
}

const toml::node& Section::require(std::string_view key) const {
    if (!has(key)) {
        reject(key, text("'{}' is missing", key));
    }
    return *find(key);
}

std::string Section::words(std::string_view key, const std::optional<std::string>& fallback) const {
    if (fallback && !has(key)) {
        return *fallback;
    }
    if (!require(key).is_string()) {
        reject(key, text("'{}' should be text in quotes", key));
    }
    return **require(key).as_string();
}

bool Section::flag(std::string_view key) const {
    if (has(key) && !find(key)->is_boolean()) {
        reject(key, text("'{}' should be true or false", key));
    }
    return has(key) && **find(key)->as_boolean();
}

std::optional<int> Section::number(std::string_view key) const {
    if (!has(key)) {
        return std::nullopt;
    }
    if (!find(key)->is_integer() || !find(key)->value<int>()) {
        reject(key, text("'{}' should be a whole number", key));
    }
    return find(key)->value<int>();
}

Section::Names Section::names(std::string_view key) const {
    if (has(key) && !find(key)->is_array()) {
        return {scalar(*find(key))};
    }
    Names all;
    for (const toml::node& value : list(key)) {
        all.push_back(scalar(value));
    }
    return all;
}

const toml::array& Section::list(std::string_view key, std::size_t least) const {
    static const toml::array none;
    if (least == 0 && !has(key)) {
        return none;
    }
    if (!require(key).is_array() || require(key).as_array()->size() < least) {
        reject(key, least > 0 ? text("'{}' should be a list of at least {}", key, least)
                              : text("'{}' should be a list", key));
    }
    return *require(key).as_array();
}

std::string Section::scalar(const toml::node& value) const {
    switch (value.type()) {
    case toml::node_type::string:
        return **value.as_string();
    case toml::node_type::integer:
        return text("{}", **value.as_integer());
    case toml::node_type::floating_point:
        return text("{}", **value.as_floating_point());
    case toml::node_type::boolean:
        return text("{}", **value.as_boolean());
    default:
        reject(value, "expected text, a number, true or false");
    }
}

Settings Section::settingsOver(Settings settings) const {
    if (has("conf")) {
        addSettings(*find("conf"), "", settings);
    }
    return settings;
}

// Dotted keys are tables to TOML, and names to Spark.
void Section::addSettings(const toml::node& node, const std::string& name, Settings& settings) const {
    if (const auto* table = node.as_table()) {
        for (const auto& [key, value] : *table) {
            addSettings(value, (name.empty() ? "" : name + ".") + std::string(key.str()), settings);
        }
    } else if (name.empty()) {
        reject(node, "'conf' should be a table of settings");
    } else {
        settings[name] = scalar(node);
    }
}

void Section::checking(std::string_view key, const std::function<void()>& check) const {
    checking(has(key) ? *find(key) : node_, check);
}

void Section::checking(const toml::node& at, const std::function<void()>& check) const {
    try {
        check();
    } catch (const Error& error) {
        reject(at, error.what());
    }
}

} // namespace crossings::lesson
