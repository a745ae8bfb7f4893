#pragma once

#include <QTest>

#include <functional>
#include <memory>
#include <vector>

namespace crossings::tests {

inline std::vector<std::function<std::unique_ptr<QObject>()>>& suite() {
    static std::vector<std::function<std::unique_ptr<QObject>()>> makers;
    return makers;
}

/// Assign its result to a constant beside the test class.
template <class Test>
bool enrol() {
    suite().emplace_back([] { return std::make_unique<Test>(); });
    return true;
}

/// A first argument such as WindowTest runs that class alone; the rest go to Qt Test.
inline int runSuite(int argc, char** argv) {
    QStringList arguments(argv, argv + argc);
    const QString only = arguments.value(1).endsWith("Test") ? arguments.takeAt(1) : QString();
    int failures = 0;
    for (const auto& make : suite()) {
        if (const auto test = make(); only.isEmpty() || only == test->metaObject()->className()) {
            failures += QTest::qExec(test.get(), arguments);
        }
    }
    return failures == 0 ? 0 : 1;
}

} // namespace crossings::tests
