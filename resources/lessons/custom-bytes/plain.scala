// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

@SerialVersionUID(1)
class Sale(var id: Int, var item: String, var cups: Int)
  extends Serializable
END
import shop._
import org.apache.spark.storage.StorageLevel

def job(rows: Int) = {
  val ids = sc.parallelize(0 until rows, 2)
  val sales = ids.map(i => new Sale(i, "tea-" + i % 50, i % 9 + 1))
  sales.persist(StorageLevel.MEMORY_ONLY_SER).count()
  println("cups: " + sales.map(s => s.cups).sum().round)
}
