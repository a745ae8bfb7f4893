#include "base/settings.h"
#include "base/text.h"
#include "cluster/block_stream.h"
#include "codec/kryo_frames.h"
#include "codec/spark_hash.h"
#include "tests/suite.h"

#include <random>

using namespace crossings;
using codec::KryoKey;

namespace {

struct Written {
    std::string bytes;
    cluster::RecordCounts counts;
};

Written write(const std::vector<data::Batch>& batches, cluster::BlockFormat format) {
    trace::Inbox inbox;
    trace::Meter meter(inbox, {});
    cluster::BlockWriter writer(format, meter);
    for (const auto& batch : batches) {
        writer.add(batch);
        if (batch.records % 5 == 4) {
            writer.finish(); // as a spill does
        }
    }
    writer.finish();
    return {meter.total().bytes == std::ssize(writer.ready) ? writer.ready : "the meter is wrong", writer.counts};
}

std::vector<data::Batch> read(const Written& block, cluster::BlockFormat format) {
    trace::Inbox inbox;
    trace::Meter meter(inbox, {});
    std::vector<data::Batch> batches;
    for (data::Batch batch : cluster::readBlock(block.bytes, format, block.counts, meter)) {
        batches.push_back(std::move(batch));
    }
    return batches;
}

std::vector<data::Batch> randomBatches(std::mt19937& random) {
    std::vector<data::Batch> batches(1 + (random() % 6));
    for (auto& batch : batches) {
        const unsigned variety = 1 + (random() % 256);
        batch.bytes.resize(std::array{0UL, 127UL, 32768UL, random() % 80'000}.at(random() % 4));
        std::ranges::generate(batch.bytes, [&] { return char(random() % variety); });
        batch.records = Count(random() % 1000);
        batch.key = int(random());
    }
    return batches;
}

} // namespace

class CodecTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// The expected bytes are from Spark 4.1.2's own shuffle and cache files.
    void framesAreSparks() {
        const auto hex = [](KryoKey key, int value) {
            return QByteArray::fromStdString(write({{"ab", 1, value}}, {&codec::kryoFrames(key), false}).bytes).toHex();
        };
        QCOMPARE(hex(KryoKey::Long, 1), "0901000000000000001501036162");
        QCOMPARE(hex(KryoKey::Int, 3), "02030000001501036162");
        QCOMPARE(hex(KryoKey::None, 0), "1501036162");
    }

    void lz4StreamHasJavasHeaderAndEndMark() {
        const auto bytes = QByteArray::fromStdString(write({{"ab"}}, {&codec::kryoFrames(KryoKey::None), true}).bytes);
        QCOMPARE(bytes.first(17), QByteArray("LZ4Block\x15\x05\0\0\0\x05\0\0\0", 17));
        QCOMPARE(bytes.sliced(26), QByteArray("LZ4Block\x15") + QByteArray(12, 0));
    }

    void blocksRoundTrip() {
        for (unsigned seed = 0; seed < 40; ++seed) {
            std::mt19937 random(seed);
            const cluster::BlockFormat format{&codec::kryoFrames(seed % 2 == 0 ? KryoKey::Long : KryoKey::Int),
                                              seed % 4 < 2};
            const auto batches = randomBatches(random);
            QVERIFY(std::ranges::equal(batches, read(write(batches, format), format), [](auto& a, auto& b) {
                return std::tie(a.bytes, a.records, a.key) == std::tie(b.bytes, b.records, b.key);
            }));
        }
    }

    void damageIsAnErrorAndNeverOtherData() {
        const cluster::BlockFormat format{&codec::kryoFrames(KryoKey::Long), true};
        for (unsigned seed = 0; seed < 60; ++seed) {
            std::mt19937 random(seed);
            const auto batches = randomBatches(random);
            Written cut = write(batches, format);
            Written flipped = cut;
            cut.bytes.resize(random() % (cut.bytes.size() - 21));
            QVERIFY_THROWS_EXCEPTION(Error, read(cut, format));
            flipped.bytes[random() % flipped.bytes.size()] ^= 0x40;
            try {
                QVERIFY(
                    std::ranges::equal(batches, read(flipped, format), {}, &data::Batch::bytes, &data::Batch::bytes));
            } catch (const Error& error) {
                QVERIFY(std::string_view(error.what()).contains("LZ4"));
            }
        }
    }

    void murmur3MatchesItsPublishedVectors() {
        QCOMPARE(codec::murmur3("", 1), 0x514E28B7U);
        QCOMPARE(codec::murmur3("Hello, world!", 0x9747b28c), 0x24884CBAU);
    }

    void sizesAreReadAsSparkReadsThem() {
        QCOMPARE(parseSize(" 64M ", 1), 64 * MiB);
        QCOMPARE(parseSize("128", KiB), 128 * KiB);
        for (const char* bad : {"", "1.5g", "-1m", "m", "9999999999999t"}) {
            QVERIFY(!parseSize(bad, 1));
        }
        QCOMPARE(resolve({{"spark.master", "local[2]"}}).pool, 455'501'414); // maxMemory in Spark's own log
    }

    void unitsRoundWithoutOddities() {
        QCOMPARE(showBytes(1023), "1023 B");
        QCOMPARE(showBytes(MiB - 1), "1.0 MiB");
        QCOMPARE(showDuration(Duration(999'900)), "1.0 ms");
        QCOMPARE(showCount(-123'456), "-123,456");
    }
};

const bool codecEnrolled = tests::enrol<CodecTest>();
#include "codec_test.moc"
