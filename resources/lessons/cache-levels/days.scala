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
import org.apache.spark.storage.StorageLevel

def job(rows: Int, days: Int) = {
  val level = StorageLevel.fromString(
    spark.conf.get("shop.level", "MEMORY_ONLY"))
  var total = 0L
  for (day <- 1 to days) {
    val orders = sc.parallelize(0 until rows, 4).map(order)
    orders.persist(level)
    total += orders.count()
    total += orders.filter(_.paid).count()
  }
  println("total: " + total)
}
