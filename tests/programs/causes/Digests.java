// Cause: lock-contention, in Digests. A stream fills a Hashtable; the fix is a ConcurrentHashMap.
import java.math.BigInteger;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

public final class Digests {
    private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(1024).add(BigInteger.ONE);

    private static BigInteger sign(int key) {
        return BigInteger.valueOf(key + 3).modPow(MODULUS, MODULUS);
    }

    public static void main(String[] arguments) {
        Map<Integer, BigInteger> cache =
            arguments.length > 0 ? new ConcurrentHashMap<>(1 << 16) : new Hashtable<>();
        IntStream.range(0, 12000).parallel().forEach(i -> cache.computeIfAbsent(i, Digests::sign));
        System.out.println(cache.size());
    }
}
