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
import org.apache.spark.HashPartitioner

def job(rows: Int, objects: Int) = {
  val orders = sc.parallelize(0 until rows, 4).map(order)
  orders.persist(StorageLevel.MEMORY_ONLY_SER)
  val pairs = orders.keyBy(_.id)
  pairs.partitionBy(new HashPartitioner(4)).count()
  val many = sc.parallelize(0 until objects / 3, 4).map(order)
  val table = sc.broadcast(many.collect())
  val few = sc.parallelize(0 until 1000, 4)
  println("total: " + few.map(i => table.value(i).price).sum())
}
