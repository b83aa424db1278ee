package cipherclock;

import org.bouncycastle.jce.provider.BouncyCastleProvider;

final class BouncycastleAdapter extends Jca {
  BouncycastleAdapter() {
    super(new BouncyCastleProvider());
  }
}
