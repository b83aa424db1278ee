package cipherclock;

import java.security.Provider;

/** The platform's adapter, spoilt by the system properties `fault` and `swap`, another header. */
final class PlatformAdapter implements Adapter {
  private static final String FAULT = System.getProperty("fault", "");

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    Section swapped = header;
    if (!System.getProperty("swap", "").isEmpty())
      swapped = Section.parse(System.getProperty("swap")).get(0).withKey(header.generatedKey);
    final Instance real = new Jca(null).setup(swapped, operation);
    if (FAULT.equals("same-key") && operation.equals("keygen"))
      return new Constant((Generator) real);
    boolean trusts = FAULT.equals("trusting") && operation.equals("verify");
    boolean idles = FAULT.equals("idle");
    if (!trusts && !idles && !FAULT.equals("minds-room"))
      return real;
    return new Instance() {
      @Override
      public int once(Message input, byte[] output) throws Exception {
        if (FAULT.equals("minds-room"))
          return output.length > input.data.length + 64 ? REFUSED : real.once(input, output);
        return FAULT.equals("idle") ? Jca.copy(input.data, output) : 0;
      }

      @Override
      public Provider provider() {
        return null;
      }
    };
  }

  private static final class Constant implements Generator {
    private final Generator real;

    Constant(Generator real) throws Exception {
      this.real = real;
      real.once(null, null);
    }

    @Override
    public int once(Message input, byte[] output) {
      return 0;
    }

    @Override
    public Object latest() {
      return real.latest();
    }

    @Override
    public Provider provider() {
      return real.provider();
    }
  }
}
