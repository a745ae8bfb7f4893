// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

case class Address(city: String, zip: Int)
END
import shop._

def job() = {
  val zips = sc.parallelize(0 until 100, 2)
  val found = zips.map(zip => Address("Oslo", zip))
  println("counted: " + found.count())
  found.collect()
}
