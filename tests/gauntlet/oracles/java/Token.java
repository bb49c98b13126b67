import com.sun.source.tree.LineMap;
import java.util.regex.Pattern;

/** Where a name starts. Lines and columns count from 1, columns in characters. */
record Token(String path, int line, int column) {
  static final Pattern WORD = Pattern.compile("\\p{javaJavaIdentifierPart}+");

  static Token at(String path, String text, LineMap lines, int offset) {
    int line = (int) lines.getLineNumber(offset);
    return new Token(
        path, line, text.codePointCount((int) lines.getStartPosition(line), offset) + 1);
  }
}
