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

def job(rows: Int) = {
  val orders = sc.parallelize(0 until rows, 4).map(order)
  orders.cache().count()
  val paid = orders.filter(_.paid)
  val dues = paid.map(o => (o.item, o.price * o.quantity))
  val home = dues.reduceByKey(_ + _).collect()
  println("total: " + home.map(_._2).sum)
}
