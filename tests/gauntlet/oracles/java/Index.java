import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.util.ElementFilter;

/** What javac made of every name in the project, and which methods override which. */
final class Index {
  record Declaration(String path, int line, int column, String name, String kind) {}

  final Compilation compilation;
  final Map<String, String> texts = new TreeMap<>();
  final List<Declaration> declarations = new ArrayList<>();
  final Map<Token, Element> declaredAt = new HashMap<>();
  final Map<Element, Set<Token>> tokens = new HashMap<>();

  /** Where a Javadoc link has each word without javac giving it a meaning. */
  final Map<String, Set<Token>> deadLinks = new HashMap<>();

  /** The members that each static import brings in. */
  final Map<Token, List<Element>> staticImports = new HashMap<>();

  /** The project's classes, anonymous ones too, and their files. */
  final Map<Element, String> classes = new HashMap<>();

  /** For each file, those with a class that inherits from one of its own. */
  final Map<String, Set<String>> heirs = new HashMap<>();

  /** Joins a method with those it overrides and those that override it. */
  final Map<Element, Set<Element>> ties = new HashMap<>();

  Index(Compilation compilation) throws IOException {
    this.compilation = compilation;
    for (var unit : compilation.units) {
      new NameScanner(this, unit).scan(unit, null);
    }
    classes.keySet().forEach(type -> relate((TypeElement) type));
  }

  /** An inherited method can implement an interface that its own class knows nothing of. */
  private void relate(TypeElement type) {
    Set<Element> lineage = new LinkedHashSet<>();
    collectLineage(type, lineage);
    for (Element ancestor : lineage) {
      heirs.computeIfAbsent(classes.get(ancestor), path -> new HashSet<>()).add(classes.get(type));
    }
    var methods =
        lineage.stream().flatMap(it -> ElementFilter.methodsIn(it.getEnclosedElements()).stream());
    for (var namesakes : methods.collect(Collectors.groupingBy(Element::getSimpleName)).values()) {
      for (ExecutableElement rider : namesakes) {
        for (ExecutableElement ridden : namesakes) {
          if (compilation.task.getElements().overrides(rider, ridden, type)) {
            ties.computeIfAbsent(rider, it -> new HashSet<>()).add(ridden);
            ties.computeIfAbsent(ridden, it -> new HashSet<>()).add(rider);
          }
        }
      }
    }
  }

  private void collectLineage(Element type, Set<Element> lineage) {
    if (lineage.add(type)) {
      for (var parent : compilation.task.getTypes().directSupertypes(type.asType())) {
        collectLineage(((DeclaredType) parent).asElement(), lineage);
      }
    }
  }
}
