import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** One run of javac over some of a project's files, which stops before writing classes. */
final class Compilation {
  final JavacTask task;
  final Iterable<? extends CompilationUnitTree> units;
  private final Path root;
  private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();

  Compilation(Path root, String module, Collection<String> paths) throws IOException {
    this.root = root;
    String sources = root.resolve("src/main/java").toString();
    var options =
        new ArrayList<>(List.of("-proc:none", "-implicit:none", "-nowarn", "-Xmaxerrs", "10000"));
    options.addAll(
        List.of(
            "--should-stop=ifError=FLOW", "-Xprefer:source", "-cp", System.getenv("CLASSPATH")));
    options.addAll(
        module.isEmpty()
            ? List.of("-sourcepath", sources)
            : List.of("--patch-module", module + "=" + sources));
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(diagnostics, Locale.ROOT, StandardCharsets.UTF_8);
    var chosen = files.getJavaFileObjectsFromPaths(paths.stream().map(root::resolve).toList());
    task = (JavacTask) compiler.getTask(null, files, diagnostics, options, null, chosen);
    units = task.parse();
    task.analyze();
  }

  static List<String> sourcesIn(Path root) throws IOException {
    try (var paths = Files.walk(root)) {
      return paths
          .map(path -> root.relativize(path).toString())
          .filter(path -> path.endsWith(".java"))
          .sorted()
          .toList();
    }
  }

  String pathOf(JavaFileObject file) {
    return file == null ? "" : root.relativize(Path.of(file.toUri())).toString();
  }

  List<String> errors() {
    return diagnostics.getDiagnostics().stream()
        .filter(it -> it.getKind() == Diagnostic.Kind.ERROR)
        .map(
            it ->
                pathOf(it.getSource())
                    + ":"
                    + it.getLineNumber()
                    + ": "
                    + it.getMessage(Locale.ROOT))
        .toList();
  }
}
