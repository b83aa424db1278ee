package cipherclock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Part of the host's description of a launch, in the format that native/spec.h describes. */
final class Section {
  /** A SecretKey or KeyPair that takes the place of the host's key, or null. */
  final Object generatedKey;

  private final Map<String, String> words;
  private final Map<String, byte[]> decoded;

  private Section() {
    this(null, new HashMap<String, String>(), new HashMap<String, byte[]>());
  }

  private Section(Object generatedKey, Map<String, String> words, Map<String, byte[]> decoded) {
    this.generatedKey = generatedKey;
    this.words = words;
    this.decoded = decoded;
  }

  Section withKey(Object key) {
    return new Section(key, words, decoded);
  }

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

  /** Decoded once, since the setup scope asks on the clock. */
  byte[] bytes(String name) {
    if (!decoded.containsKey(name))
      decoded.put(name, decode(text(name)));
    return decoded.get(name).clone();
  }

  private static byte[] decode(String digits) {
    byte[] value = new byte[digits.length() / 2];
    for (int at = 0; at < value.length; at++) {
      value[at] = (byte) Integer.parseInt(digits.substring(2 * at, 2 * at + 2), 16);
    }
    return value;
  }
}
