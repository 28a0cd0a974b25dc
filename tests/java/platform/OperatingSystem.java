import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.time.*;
import java.util.concurrent.*;
import java.util.zip.*;

/** Files, loopback sockets, child processes and compression, all through the JDK's own native libraries. */
public class OperatingSystem {
  static void files() throws Exception {
    Path folder = Files.createTempDirectory("winnow test");
    try (WatchService watcher = folder.getFileSystem().newWatchService()) {
      folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
      Path file = Files.write(folder.resolve("data"), new byte[8192]);
      System.out.println(watcher.take().pollEvents().get(0).context());
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        channel.map(FileChannel.MapMode.READ_WRITE, 4096, 8).putLong(0x0102030405060708L);
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        channel.read(buffer, 4096);
        System.out.println(Long.toHexString(buffer.flip().getLong()) + " " + channel.tryLock().isValid());
      }
      Files.delete(file);
      Files.readString(file);
    } catch (NoSuchFileException e) {
      System.out.println(e.getClass());
    }
    Files.delete(folder);
    System.out.println(Files.size(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java/lang/Object.class")) > 0);
  }

  static void sockets() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
        Selector selector = Selector.open();
        Socket client = new Socket(loopback, server.socket().getLocalPort());
        SocketChannel accepted = server.accept()) {
      accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      client.getOutputStream().write(42);
      ByteBuffer buffer = ByteBuffer.allocate(1);
      System.out.println(selector.select() + " " + accepted.read(buffer) + " " + buffer.get(0));

      // A thread blocked in native code holds up no collection, and an interrupt wakes it.
      FutureTask<SocketChannel> accepting = new FutureTask<>(server::accept);
      Thread thread = new Thread(accepting);
      thread.start();
      Thread.sleep(20);
      System.gc();
      thread.interrupt();
      accepting.get();
    } catch (ExecutionException e) {
      System.out.println(e.getCause());
    }

    Pipe pipe = Pipe.open();
    pipe.source().close();
    try {
      pipe.sink().write(ByteBuffer.allocate(1));
    } catch (IOException e) {
      System.out.println("no SIGPIPE: " + e.getClass());
    }
  }

  static void children() throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", "read word; echo got $word; exit 3").start();
    shell.getOutputStream().write("this\n".getBytes());
    shell.getOutputStream().close();
    System.out.println(shell.inputReader().readLine() + " " + shell.waitFor());

    Process sleeper = new ProcessBuilder("sleep", "100").start();
    sleeper.destroy();
    System.out.println(sleeper.onExit().get().exitValue());

    Process java = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "--version").start();
    String version = new String(java.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    System.out.println("the child is the same VM: " + version.contains(System.getProperty("java.vm.name")));
  }

  // zlib works inside JNI critical sections, while another thread asks for collections.
  static void compression() throws Exception {
    CompletableFuture<Void> collections = CompletableFuture.runAsync(() -> { for (int i = 0; i < 10; i++) System.gc(); });
    byte[] text = "winnow ".repeat(20_000).getBytes();
    do {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new GZIPOutputStream(packed)) {
        out.write(text);
      }
      byte[] unpacked = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes();
      if (!java.util.Arrays.equals(text, unpacked)) throw new AssertionError();
    } while (!collections.isDone());
  }

  public static void main(String[] arguments) throws Exception {
    files();
    sockets();
    children();
    compression();
    System.out.println(Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 60_000);
    System.out.println(Instant.EPOCH.atZone(ZoneId.of("Europe/Paris")));
  }
}
