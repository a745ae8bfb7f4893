// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

import org.apache.spark.rdd.RDD

class Connection
class Pricing(val rate: Int, @transient val db: Connection)
    extends Serializable {
  def withCopy(rdd: RDD[Int]) = {
    val copy = rate
    rdd.map(x => x * copy)
  }
  def withThis(rdd: RDD[Int]) = rdd.map(x => x * rate)
  def withOwn(rdd: RDD[Int]) =
    rdd.map(x => (x, new Connection)).keys
}
END
import shop._

def job() = {
  val rdd = sc.parallelize(0 until 8, 4)
  val p = new Pricing(2, new Connection)
  val all = Seq(p.withCopy(rdd), p.withThis(rdd), p.withOwn(rdd))
  println("counted: " + all.map(_.count()).sum)
}
