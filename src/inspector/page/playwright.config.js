export default {
  testDir: "tests",
  workers: 1,
  reporter: "list",
  timeout: 150_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1440, height: 800 },
    actionTimeout: 20_000,
    launchOptions: { executablePath: "/usr/bin/chromium" },
  },
};
