// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

import org.apache.spark.rdd.RDD

class Outer {
  class Inner extends Serializable { def twice(x: Int) = x * 2 }
  def run(rdd: RDD[Int]) = {
    val inner = new Inner
    rdd.map(x => inner.twice(x)).count()
  }
}
END
import shop._

def job() = {
  val rdd = sc.parallelize(0 until 8, 4)
  new Outer().run(rdd)
}
