// In spark-shell, :load this file and call job.
class Connection
val rdd = sc.parallelize(0 until 8, 4)
val rate = 2; val db = new Connection; def job() =
  println("counted: " + rdd.map(x => x * rate).count())
