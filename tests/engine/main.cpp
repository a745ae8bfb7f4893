#include "tests/suite.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    return crossings::tests::runSuite(argc, argv);
}
