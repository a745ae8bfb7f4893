#pragma once

#include "ui/theme.h"

#include <QSyntaxHighlighter>

namespace crossings::ui {

class PythonHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;
    void setDark(bool dark);

protected:
    void highlightBlock(const QString& line) override;

private:
    /// Colours a string up to its closing `quote`, and returns where that ends.
    qsizetype finishString(const QString& line, qsizetype start, qsizetype from, const QString& quote);

    bool dark_ = false;
};

} // namespace crossings::ui
