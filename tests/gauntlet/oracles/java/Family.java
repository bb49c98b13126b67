import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import javax.lang.model.element.Element;

/** The tokens that must change with a declaration. */
record Family(Set<Token> tokens, List<Apart> apart, String refusal) {
  record Apart(String path, int line, int column, String rule) {}

  static Family of(Index index, Token declaration) {
    Element target = Objects.requireNonNull(index.declaredAt.get(declaration), "not a declaration");
    Predicate<Element> isOurs =
        it -> it == target || index.classes.containsKey(it.getEnclosingElement());
    Set<Element> members = new HashSet<>();
    Set<Element> relatives = new HashSet<>();
    reach(index, target, isOurs, members);
    reach(index, target, it -> true, relatives);
    relatives.removeAll(members);

    String refusal = relatives.isEmpty() ? null : "it overrides a method outside the project";
    var family = new Family(new HashSet<>(), new ArrayList<>(), refusal);
    members.forEach(member -> family.tokens.addAll(index.tokens.get(member)));
    for (Element relative : relatives) {
      for (Token token : index.tokens.getOrDefault(relative, Set.of())) {
        family.setApart(token, "related only through a method outside the project");
      }
    }
    index.staticImports.forEach(
        (token, imported) -> {
          if (family.tokens.contains(token) && !members.containsAll(imported)) {
            family.setApart(token, "a static import that other members need too");
          }
        });
    for (Token token : index.deadLinks.getOrDefault(target.getSimpleName().toString(), Set.of())) {
      family.setApart(token, "in a Javadoc link that the tool cannot resolve");
    }
    return family;
  }

  private static void reach(
      Index index, Element from, Predicate<Element> admits, Set<Element> reached) {
    if (admits.test(from) && reached.add(from)) {
      index.ties.getOrDefault(from, Set.of()).forEach(to -> reach(index, to, admits, reached));
    }
  }

  private void setApart(Token token, String rule) {
    apart.add(new Apart(token.path(), token.line(), token.column(), rule));
  }
}
