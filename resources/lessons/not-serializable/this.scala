// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

import org.apache.spark.rdd.RDD

class Connection
class Pricing(val rate: Int, val db: Connection) {
  def run(rdd: RDD[Int]) = rdd.map(x => x * rate).count()
}
END
import shop._

def job() = {
  val rdd = sc.parallelize(0 until 8, 4)
  new Pricing(2, new Connection).run(rdd)
}
