package cipherclock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Part of the host's description of a launch, in the format that native/spec.h describes. */
final class Section {
  private final Map<String, String> words = new HashMap<>();

  /** The section of the whole launch, then one for each case. */
  static List<Section> parse(String line) {
    List<Section> sections = new ArrayList<>();
    sections.add(new Section());
    for (String word : line.trim().split(" +")) {
      int equals = word.indexOf('=');
      if (equals < 0)
        throw new IllegalArgumentException("a word of the plan has no value");
      if (word.startsWith("case="))
        sections.add(new Section());
      sections.get(sections.size() - 1)
          .words.put(word.substring(0, equals), word.substring(equals + 1));
    }
    return sections;
  }

  String text(String name) {
    String value = words.get(name);
    return value == null ? "" : value;
  }

  boolean is(String name, String value) {
    return text(name).equals(value);
  }

  long number(String name) {
    return text(name).isEmpty() ? 0 : Long.parseLong(text(name));
  }

  int count(String name) {
    return text(name).isEmpty() ? 0 : Integer.parseInt(text(name));
  }

  byte[] bytes(String name) {
    String digits = text(name);
    byte[] decoded = new byte[digits.length() / 2];
    for (int at = 0; at < decoded.length; at++) {
      decoded[at] = (byte) Integer.parseInt(digits.substring(2 * at, 2 * at + 2), 16);
    }
    return decoded;
  }
}
