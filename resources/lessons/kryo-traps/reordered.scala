// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

import com.esotericsoftware.kryo.Kryo
import org.apache.spark.SparkConf
import org.apache.spark.serializer._

case class Address(city: String, zip: Int)
case class Warehouse(name: String, shelves: Int)

object Release {
  def apply(setting: String, value: String) =
    new KryoSerializer(new SparkConf().set(setting, value)).newInstance()
  def listing(names: String*) = apply("spark.kryo.classesToRegister",
    names.map("shop." + _).mkString(","))
  def using(name: String) = apply("spark.kryo.registrator", "shop." + name)
}

class Old extends KryoRegistrator {
  def registerClasses(k: Kryo): Unit = {
    k.register(classOf[Address], 501)
    k.register(classOf[Warehouse], 502)
  }
}
class New extends KryoRegistrator {
  def registerClasses(k: Kryo): Unit = {
    k.register(classOf[Warehouse], 502)
    k.register(classOf[Address], 501)
  }
}
END
import shop._

def job() = {
  val monday = Release.listing("Address", "Warehouse")
  val friday = Release.listing("Warehouse", "Address")
  val saved = monday.serialize[Any](Address("Oslo", 150))
  println("read back: " + friday.deserialize[Any](saved))
}
