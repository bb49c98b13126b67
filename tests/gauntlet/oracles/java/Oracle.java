import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;

/**
 * Answers the gauntlet's questions with javac. See docs/gauntlet.md.
 *
 * <p>The arguments are an unedited copy of the project, and the JDK module that it is, if any.
 */
final class Oracle {
  private record Question(String ask, String path, int line, int column, Set<String> changed) {}

  private final Path original;
  private final String module;
  private final Index index;

  private Oracle(Path original, String module) throws IOException {
    this.original = original;
    this.module = module;
    index = new Index(new Compilation(original, module, Compilation.sourcesIn(original)));
  }

  public static void main(String[] arguments) throws IOException {
    var oracle = new Oracle(Path.of(arguments[0]), arguments[1]);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    var json = new Gson();
    for (String line; (line = input.readLine()) != null; ) {
      output.println(json.toJson(oracle.answer(json.fromJson(line, Question.class))));
    }
  }

  private Object answer(Question question) throws IOException {
    return switch (question.ask) {
      case "survey" -> Map.of("files", index.texts.keySet(), "declarations", index.declarations);
      case "family" -> Family.of(index, new Token(question.path, question.line, question.column));
      case "check" -> Map.of("errors", errors(question.changed));
      default -> throw new IllegalArgumentException("no such question: " + question.ask);
    };
  }

  /** A rename can only break a file that spells the name, or inherits from an edited class. */
  private List<String> errors(Set<String> changed) throws IOException {
    if (changed.isEmpty()) {
      return index.compilation.errors();
    }
    Path root = Path.of("").toAbsolutePath();
    Set<String> lostWords = new HashSet<>();
    Set<String> affected = new TreeSet<>(changed);
    for (String path : changed) {
      var remaining = countWords(root.resolve(path));
      countWords(original.resolve(path))
          .forEach(
              (word, count) -> {
                if (remaining.getOrDefault(word, 0L) < count) {
                  lostWords.add(word);
                }
              });
      affected.addAll(index.heirs.getOrDefault(path, Set.of()));
    }
    index.texts.forEach(
        (path, text) -> {
          if (Token.WORD
              .matcher(text)
              .results()
              .anyMatch(word -> lostWords.contains(word.group()))) {
            affected.add(path);
          }
        });
    affected.removeIf(path -> !Files.exists(root.resolve(path)));
    return new Compilation(root, module, affected).errors();
  }

  private static Map<String, Long> countWords(Path file) throws IOException {
    var words = Token.WORD.matcher(Files.exists(file) ? Files.readString(file) : "").results();
    return words.collect(Collectors.groupingBy(MatchResult::group, Collectors.counting()));
  }
}
