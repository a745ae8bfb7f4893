// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

@SerialVersionUID(1)
class Rates(val size: Int) extends Serializable {
  @transient lazy val table = Array.tabulate(size)(_ * 0.25)
}
END
import shop._

def job(rows: Int) = {
  val rates = new Rates(50000)
  val ids = sc.parallelize(0 until rows, 6)
  val due = ids.map(i => rates.table(i % rates.size))
  println("total: " + due.sum())
}
