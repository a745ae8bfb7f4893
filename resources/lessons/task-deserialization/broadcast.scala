// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

@SerialVersionUID(1)
case class Order(id: Long, item: String, quantity: Int,
  price: Double, paid: Boolean)

object Orders {
  def order(i: Int) = Order(i, "item-" + i % 1000,
    i % 10 + 1, i % 400 * 0.25, i % 2 == 0)
}
END
import shop._
import shop.Orders.order

def job(entries: Int, partitions: Int) = {
  val table = Array.tabulate(entries)(order)
  val ids = sc.parallelize(0 until 24, partitions)
  val shared = sc.broadcast(table)
  val prices = ids.map(i => shared.value(i).price)
  println("total: " + prices.sum())
}
