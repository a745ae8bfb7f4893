"""The classes whose bytes were recorded from real Spark, and the records of cache.json."""

from crossings import jvm
from crossings.jvm import AnyRef, Byte, CaseClass, Long, Serializable, Transient

jvm.package("shop")


class Order(CaseClass, uid=1): id: Long; item: str; quantity: int; price: float; paid: bool
class Address(CaseClass, uid=1): city: str; zip: int
class Customer(CaseClass, uid=1): id: Long; name: str; address: Address
class Invoice(CaseClass, uid=1): id: Long; customer: Customer; amounts: list[float]
class Login(CaseClass, uid=1): user: str; token: Transient[str]; attempts: int
class Delivery(CaseClass, uid=1): __annotations__ = {"from": Address, "to": Address}
class Node(CaseClass, uid=1): label: str; next: "Node"
class Warehouse(CaseClass, uid=1): name: str; shelves: int
class Shelf(CaseClass, uid=1):
    tags: list[str]; places: list[Address]; grid: list[list[int]]; flags: list[bool]; any: AnyRef; small: Byte
    pair: tuple[str, Address]


def order(i):
    return Order(i, "item-" + (i % 1000), i % 10 + 1, (i % 400) * 0.25, i % 2 == 0)


def invoice(i):
    address = Address("city-" + i % 50, 10000 + i % 900)
    return Invoice(i, Customer(i % 5000, "customer-" + i % 5000, address), [(i + k) % 400 * 0.25 for k in range(3)])


class Connection(AnyRef): pass
class Logger(AnyRef):
    def debug(self, message): pass


class Pricing(AnyRef):
    rate: int; connection: Connection
    def run(self, rdd): return rdd.map(lambda x: x * self.rate).count()
    def run_with_copy(self, rdd):
        rate = self.rate
        return rdd.map(lambda x: x * rate).count()


class SerializablePricing(Serializable):
    rate: int; connection: Connection
    def run(self, rdd): return rdd.map(lambda x: x * self.rate).count()


class Pipeline(Serializable):
    logger: Logger = Logger()
    def run(self, rdd): return rdd.map(lambda x: self.logger.debug("row") or x).count()


class Outer(AnyRef):
    class Inner(Serializable):
        def twice(self, x): return x * 2
    def run(self, rdd):
        inner = self.Inner()
        return rdd.map(lambda x: inner.twice(x)).count()
