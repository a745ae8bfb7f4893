// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

class Logger { def debug(message: String) = () }
class Pipeline extends Serializable {
  val logger = new Logger
  def step(x: Int) = { logger.debug("row"); x }
}
END
import shop._

def job() = {
  val rdd = sc.parallelize(0 until 8, 4)
  val pipeline = new Pipeline
  rdd.map(x => pipeline.step(x)).count()
}
