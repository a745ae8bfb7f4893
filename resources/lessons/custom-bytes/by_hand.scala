// In spark-shell, :load this file and call job.
:paste -raw < END
package shop

import java.io._

@SerialVersionUID(1)
class Sale(@transient var id: Int, @transient var item: String,
    @transient var cups: Int) extends Serializable {
  private def writeObject(out: ObjectOutputStream): Unit = {
    out.defaultWriteObject()
    out.writeInt(id)
    out.writeUTF(item)
    out.writeByte(cups)
  }
  private def readObject(in: ObjectInputStream): Unit = {
    in.defaultReadObject()
    id = in.readInt()
    item = in.readUTF()
    cups = in.readByte()
  }
}
END
import shop._
import org.apache.spark.storage.StorageLevel

def job(rows: Int) = {
  val ids = sc.parallelize(0 until rows, 2)
  val sales = ids.map(i => new Sale(i, "tea-" + i % 50, i % 9 + 1))
  sales.persist(StorageLevel.MEMORY_ONLY_SER).count()
  println("cups: " + sales.map(s => s.cups).sum().round)
}
