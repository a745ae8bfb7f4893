// What spark-shell loads for record.py. spark_rounds.py is its twin.
def mark() = sc.emptyRDD[Int].unpersist(true).id

def timeRound(variant: String, round: Int, conf: Map[String, String])(run: => Any) = {
  sc.getPersistentRDDs.values.foreach(_.unpersist(true))
  System.gc()
  conf.foreach { case (name, value) => spark.conf.set(name, value) }
  val first = mark()
  val began = System.currentTimeMillis
  val outcome = scala.util.Try(run)
  val ended = System.currentTimeMillis
  outcome.failed.foreach(error => println("FAILED " + error))
  println("ROUND " + Seq("\"" + variant + "\"", round, first, mark(), began, ended, outcome.isFailure).mkString("[", ",", "]"))
  conf.keys.foreach(spark.conf.unset)
}
