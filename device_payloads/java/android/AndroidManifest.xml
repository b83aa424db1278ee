<?xml version="1.0" encoding="utf-8"?>
<!-- The build fills in the package: there is one APK per library. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="@PACKAGE@" android:versionCode="1">
    <!-- Play Protect blocks an app whose target is more than two versions behind the phone's. -->
    <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="36" />
    <uses-permission android:name="android.permission.WAKE_LOCK" />
    <!-- A debuggable app would run without ahead-of-time compilation. -->
    <application android:label="cipherclock" android:debuggable="false"
        android:allowBackup="false" android:largeHeap="true">
        <!-- Behind the lock screen an app is not in front, and loses the fastest core. -->
        <activity android:name="android.app.Activity" android:exported="false"
            android:showWhenLocked="true" android:turnScreenOn="true"
            android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen" />
    </application>
    <instrumentation android:name="cipherclock.Instrumented" android:targetPackage="@PACKAGE@" />
</manifest>
